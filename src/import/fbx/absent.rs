//! Stands in for the FBX reader, in a build without it.

use super::{
    cleanup::Draft,
    error::{Fault, Result},
    folder::Folder,
    retarget::Source,
};

pub(super) fn read(_: &[u8], _: &Folder) -> Result<Draft> {
    Err(Fault::needs_feature("FBX", "fbx"))
}

pub(super) fn read_motion(_: &[u8]) -> Result<Source> {
    Err(Fault::needs_feature("FBX", "fbx"))
}
