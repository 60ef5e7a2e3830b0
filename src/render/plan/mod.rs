//! What a frame will do, worked out from the GPU scene and the frame's settings. Planning changes nothing and
//! records nothing.

mod bands;
mod batches;
mod calls;
mod finishing;
mod frame;
mod jobs;
mod path;
mod shadows;
mod springs;
mod tuning;
mod view;
mod waves;

pub use bands::Band;
pub use batches::{Batch, Batches};
pub use calls::{Call, DrawList, Side, Step};
pub use frame::{FramePlan, GeometryPath, ViewPlan};
pub use jobs::{Culling, RasterJob};
pub use path::{Cost, Speeds};
pub use springs::{SpringClocks, SpringSteps};
pub use tuning::{Room, Tuning};
pub use view::of_pixel;
pub use waves::Wave;
