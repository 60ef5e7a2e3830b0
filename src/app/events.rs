//! The event loop.

use super::{App, Error, Job, Launch, Result, dropping, look::Look, no_display, opening};
use crate::{files::Gate, signals, ui::Request};
use std::{io::Write, time::Instant};
use winit::{
    application::ApplicationHandler,
    event::WindowEvent,
    event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy},
    window::WindowId,
};

/// Opens the window, and returns when it closes.
pub fn run(launch: Launch, gate: &Gate) -> Result<()> {
    let look = Look::load(&launch.document, gate)?;
    let mut builder = EventLoop::with_user_event();
    // That menu's Cmd+Q would end the app without a question. Without it, the keys come here.
    #[cfg(target_os = "macos")]
    winit::platform::macos::EventLoopBuilderExtMacOS::with_default_menu(&mut builder, false);
    let events = match builder.build() {
        Ok(events) => events,
        // A wrong file is the first thing to mend.
        Err(error) => return Err(launch.document.load_cast(gate).map_or_else(Error::from, |_| no_display(error))),
    };
    end_with_the_display();
    let proxy = events.create_proxy();
    signals::on_ctrl_c(move || proxy.send_event(Request::Interrupt).is_ok());
    let first = (look.clone(), opening::first_job(launch.document.clone(), look, gate.clone()));
    let mut handler =
        Handler { start: Some((launch, first)), app: None, proxy: events.create_proxy(), outcome: Ok(()) };
    let ran = events.run_app(&mut handler);
    handler.outcome.and(ran.map_err(no_display))
}

/// Once the X server has gone, almost any call to winit panics, its destructors too. Nothing tells of that beforehand.
fn end_with_the_display() {
    let usual = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let is_winits = panic.location().is_some_and(|place| place.file().contains("winit"));
        if is_winits
            && panic.payload_as_str().is_some_and(|text| text.contains("Connection") || text.contains("IoError"))
        {
            _ = writeln!(std::io::stderr(), "inkhull: the connection to the display was lost");
            signals::end_by(|| std::process::exit(1));
        }
        usual(panic);
    }));
}

impl App {
    fn handle(&mut self, event: WindowEvent) -> Result<()> {
        match &event {
            WindowEvent::RedrawRequested => return self.frame(),
            WindowEvent::CloseRequested => {
                // The question must be seen, even if the window was closed from the task bar.
                self.shell.window.set_minimized(false);
                self.session.requests.push(Request::Quit);
            }
            WindowEvent::DroppedFile(path) => {
                let is_scene = self.session.is_scene();
                dropping::request(&mut self.session.requests, path, is_scene);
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

    /// Remembers the window, and after a failure keeps the unsaved work.
    fn close(mut self, outcome: Result<()>) -> Result<()> {
        self.config.remember(&self.shell.window, self.panels.remembered.clone());
        if let Err(error) = self.config.save() {
            self.session.notices.error(error);
        }
        self.leave(outcome)
    }
}

struct Handler {
    start: Option<(Launch, (Look, Job<App>))>,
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
            let cut_off = || Error::Other("the display has gone, or the system has ended the app".into());
            let outcome = if app.quits { Ok(()) } else { Err(cut_off()) };
            self.outcome = app.close(outcome);
        }
    }
}
