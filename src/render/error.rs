//! What can go wrong.

/// Why a scene or a frame could not be drawn.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The device failed.
    #[error(transparent)]
    Gpu(#[from] crate::gpu::Error),
    /// The model, scene or frame breaks one of its type's rules, or a handle is of something that is gone.
    #[error("{0}")]
    Invalid(String),
    /// The device cannot hold this many instances.
    #[error("a crowd of {count} is too large: the most that fit on this device is {fits}")]
    CrowdTooLarge {
        /// How many were asked for.
        count: usize,
        /// How many fit.
        fits: usize,
    },
    /// Something that the frame needs is still being made, and the renderer is [not to
    /// block](crate::Renderer::set_blocking). Nothing was drawn, and the last picture stays.
    #[error("the frame is not ready to be drawn")]
    NotReady,
    /// GLSL did not compile, or does not agree with the host.
    #[error("{0}")]
    Shader(String),
}

pub type Result<T> = std::result::Result<T, Error>;

#[cold]
pub fn invalid(cause: impl Into<String>) -> Error {
    Error::Invalid(cause.into())
}
