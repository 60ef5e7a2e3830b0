//! The event loop.

use super::{App, Error, Job, Launch, Result, config, loading, no_display, saving};
use crate::{
    files::Gate,
    import, signals,
    ui::{Purpose, Request},
};
use std::time::Instant;
use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy},
    window::WindowId,
};

/// Opens the window, and returns when it closes.
pub fn run(launch: Launch, gate: &Gate) -> Result<()> {
    let events = match EventLoop::with_user_event().build() {
        Ok(events) => events,
        // A wrong file is the first thing to mend.
        Err(error) => return Err(launch.document.load_cast(gate).map_or_else(Error::from, |_| no_display(error))),
    };
    let proxy = events.create_proxy();
    // Ctrl-C in the terminal keeps an unsaved style.
    signals::on_ctrl_c(move || proxy.send_event(Request::Interrupt).is_ok());
    let first = loading::first_job(launch.document.clone(), launch.style.clone(), gate.clone());
    let mut handler =
        Handler { start: Some((launch, first)), app: None, proxy: events.create_proxy(), outcome: Ok(()) };
    let ran = events.run_app(&mut handler);
    handler.outcome.and(ran.map_err(no_display))
}

impl App {
    fn handle(&mut self, event: WindowEvent) -> Result<()> {
        match &event {
            WindowEvent::RedrawRequested => return self.frame(),
            WindowEvent::CloseRequested => {
                // The question must be seen, even if the window was closed from the task bar.
                self.shell.window.set_minimized(false);
                self.quits = !self.session.has_unsaved_work();
                self.panels.ask_before(Request::Quit);
            }
            WindowEvent::DroppedFile(path) => {
                let requests = &mut self.session.requests;
                // A model opens before what was dropped with it.
                let place =
                    if crate::files::has_extension(path, &import::MODEL_EXTENSIONS) { 0 } else { requests.len() };
                requests.insert(place, Request::Chosen(Purpose::Open, path.clone()));
            }
            WindowEvent::ScaleFactorChanged { .. } => self.shell.fonts_are_stale = true,
            _ => {}
        }
        self.pace.stir();
        match event {
            WindowEvent::Resized(_) | WindowEvent::ScaleFactorChanged { .. } => self.shell.pass_on(event),
            _ => self.input.queue.push_back(event),
        }
        Ok(())
    }

    /// Remembers the window, and after a failure keeps the unsaved style.
    fn close(mut self, outcome: Result<()>) -> Result<()> {
        self.config.remember(&self.shell.window, self.panels.remembered.clone());
        if let Err(error) = self.config.save() {
            self.session.notices.error(error);
        }
        match outcome {
            Err(error) if self.session.style_is_unsaved() => {
                let kept = config::folder().and_then(|folder| saving::rescue(&self.session.edited.style, &folder));
                Err(Error::Other(match kept {
                    Ok(path) => format!("{error}\nYour unsaved style is in {}", path.display()),
                    Err(cause) => format!(
                        "{error}\nYour style could not be saved ({cause}):\n{}",
                        self.session.edited.style.to_toml()
                    ),
                }))
            }
            outcome => outcome,
        }
    }
}

struct Handler {
    start: Option<(Launch, Job<App>)>,
    app: Option<App>,
    proxy: EventLoopProxy<Request>,
    outcome: Result<()>,
}

impl Handler {
    fn fail(&mut self, events: &ActiveEventLoop, error: Error) {
        self.outcome = match self.app.take() {
            Some(app) => app.close(Err(error)),
            None => Err(error),
        };
        events.exit();
    }
}

impl ApplicationHandler<Request> for Handler {
    fn resumed(&mut self, events: &ActiveEventLoop) {
        let Some((launch, first)) = self.start.take() else { return };
        match App::new(events, launch, first, self.proxy.clone()).and_then(|mut app| app.serve().map(|()| app)) {
            Ok(app) => self.app = Some(app),
            Err(error) => self.fail(events, error),
        }
    }

    fn window_event(&mut self, events: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        if let Some(Err(error)) = self.app.as_mut().map(|app| app.handle(event)) {
            self.fail(events, error);
        }
    }

    fn user_event(&mut self, _: &ActiveEventLoop, request: Request) {
        if let Some(app) = &mut self.app {
            app.session.requests.push(request);
        }
    }

    fn about_to_wait(&mut self, events: &ActiveEventLoop) {
        let Some(app) = &mut self.app else { return };
        if let Err(error) = app.serve() {
            return self.fail(events, error);
        } else if app.quits {
            return events.exit();
        }
        let alarm = app.schedule(Instant::now());
        events.set_control_flow(alarm.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    fn exiting(&mut self, _: &ActiveEventLoop) {
        // The surface must go while the display is still connected.
        if let Some(app) = self.app.take() {
            let cut_off = || Error::Other("the connection to the display was lost".into());
            let outcome = if app.quits { Ok(()) } else { Err(cut_off()) };
            self.outcome = app.close(outcome);
        }
    }
}
