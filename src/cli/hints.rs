//! The library's errors know nothing of flags, so the command line adds what to type.

use super::Failure;
use crate::{
    document::{self, flag_value},
    gpu, import, render,
};

/// What follows the failure's own message.
pub fn of(failure: &Failure) -> Option<String> {
    #[cfg(feature = "app")]
    match failure.downcast_ref() {
        Some(crate::app::Error::Gpu(error) | crate::app::Error::Render(render::Error::Gpu(error))) => {
            return of_gpu(error);
        }
        Some(crate::app::Error::Import(error) | crate::app::Error::Document(document::Error::Import(error))) => {
            return of_import(error);
        }
        _ => {}
    }
    match (failure.downcast_ref(), failure.downcast_ref()) {
        (Some(render::Error::Gpu(error)), _) => of_gpu(error),
        (_, Some(document::Error::Import(error))) => of_import(error),
        _ => failure.downcast_ref().and_then(of_gpu).or_else(|| failure.downcast_ref().and_then(of_import)),
    }
}

fn of_gpu(error: &gpu::Error) -> Option<String> {
    match error {
        gpu::Error::NoValidationLayer => Some(", or leave out --validate".into()),
        gpu::Error::Uncaught(check) => Some(format!(": use --validate={}", flag_value(check))),
        gpu::Error::NoDevice(_) => Some(". `inkhull devices` lists the devices; a newer driver may help".into()),
        _ => None,
    }
}

fn of_import(error: &import::Error) -> Option<String> {
    matches!(error, import::Error::OnlyMotion { .. }).then(|| ", as its --animation".into())
}
