//! The bytes of a glTF file: buffers, the views into them, and what URIs name.

use super::{
    document::Document,
    meshopt::Meshopt,
    value::{Lenient, extension},
};
use crate::{
    import::{
        error::{At, Fault, Result, ensure, lookup},
        folder::{Folder, MAX_FILE_BYTES, last_name},
    },
    model::limits::Limit,
};
use base64::{
    Engine, alphabet,
    engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig},
};
use percent_encoding::percent_decode_str;
use rayon::prelude::*;
use std::{borrow::Cow, collections::BTreeSet, path::PathBuf, sync::Arc};

const UNPACKED_BYTES: Limit = Limit { max: MAX_FILE_BYTES as usize, what: "bytes of decompressed buffers" };

/// Reads a data URI or a file near the model, and never the network.
pub(super) fn fetch(uri: &str, folder: &Folder) -> Result<Arc<Vec<u8>>> {
    const BASE64: GeneralPurpose = GeneralPurpose::new(
        &alphabet::STANDARD,
        GeneralPurposeConfig::new().with_decode_padding_mode(DecodePaddingMode::Indifferent),
    );
    if let Some((kind, payload)) = uri.strip_prefix("data:").and_then(|rest| rest.split_once(',')) {
        let payload = Cow::from(percent_decode_str(payload));
        let bytes = if kind.ends_with(";base64") { BASE64.decode(payload) } else { Ok(payload.into_owned()) };
        return bytes.map(Arc::new).at("its data URI is broken");
    }
    ensure!(!uri.contains("://") || uri.starts_with("file:"), "only files beside the model are read");
    folder.read(find(uri, folder))
}

/// Some exporters escape and some do not.
fn spellings(uri: &str) -> [String; 2] {
    [&*percent_decode_str(uri).decode_utf8_lossy(), uri].map(String::from)
}

fn find(uri: &str, folder: &Folder) -> Option<PathBuf> {
    let spellings = spellings(uri);
    let found = spellings.iter().find_map(|path| folder.find(path));
    // Some store the path on their author's disk.
    found.or_else(|| spellings.iter().find_map(|path| folder.find_by_name(path)))
}

/// The files of all buffers and images, also of those that a toon look does not read.
pub(super) fn named_files(document: &Document, folder: &Folder) -> Vec<PathBuf> {
    let of_buffers = document.buffers.iter().filter_map(|buffer| buffer.uri.as_deref());
    let of_images = document.images.list().iter().filter_map(|image| image["uri"].as_str());
    let uris: BTreeSet<&str> = of_buffers.chain(of_images).filter(|uri| uri_name(uri).is_some()).collect();
    let paths = uris.into_iter().flat_map(|uri| spellings(uri.strip_prefix("file://").unwrap_or(uri)));
    paths.for_each(|path| folder.note(&path));
    folder.noted().into_iter().collect()
}

/// A name for what a URI names, unless it is data.
pub(super) fn uri_name(uri: &str) -> Option<&str> {
    (!uri.starts_with("data:")).then(|| last_name(uri))
}

/// A buffer that cannot be read is an error only once something needs it.
pub(super) struct Buffers<'a> {
    binary: Option<&'a [u8]>,
    fetched: Vec<Option<Result<Arc<Vec<u8>>>>>,
}

impl<'a> Buffers<'a> {
    pub fn load(document: &Document, binary: Option<&'a [u8]>, folder: &Folder) -> Self {
        let fetch = |uri: &str| fetch(uri, folder).at(format_args!("{:?}", uri_name(uri).unwrap_or("data")));
        let uris = document.buffers.par_iter().map(|buffer| buffer.uri.as_deref().filter(|uri| !uri.is_empty()));
        Self { binary, fetched: uris.map(|uri| uri.map(fetch)).collect() }
    }

    pub fn range(&self, buffer: usize, offset: u64, length: u64) -> Result<&[u8]> {
        let bytes = match lookup(&self.fetched, "buffer", buffer)? {
            Some(fetched) => fetched.as_ref().map(|bytes| &bytes[..]).at(format_args!("buffer {buffer}"))?,
            None => self.binary.ok_or_else(|| Fault(format!("buffer {buffer} has no data")))?,
        };
        let end = offset.saturating_add(length);
        ensure!(end <= bytes.len() as u64, "it ends at byte {end}, but buffer {buffer} has {}", bytes.len());
        Ok(&bytes[offset as usize..end as usize])
    }
}

/// A document with the bytes of its views.
pub(super) struct Data<'a> {
    pub document: &'a Document,
    views: Vec<Result<Cow<'a, [u8]>>>,
}

impl<'a> Data<'a> {
    pub fn new(document: &'a Document, buffers: &'a Buffers) -> Result<Self> {
        let packing = |view: &'a gltf::json::buffer::View| {
            Meshopt::read(extension!(view, "EXT_meshopt_compression"))
                .or_else(|| Meshopt::read(extension!(view, "KHR_meshopt_compression")))
        };
        UNPACKED_BYTES.check_sum(document.views.iter().filter_map(packing).map(|packed| packed.size()))?;
        let views = document.views.par_iter().map(|view| match packing(view) {
            Some(packed) => {
                packed.decode(|buffer, offset, length| buffers.range(buffer, offset, length)).map(Cow::Owned)
            }
            None => {
                let offset = view.byte_offset.unwrap_or_default().0;
                buffers.range(view.buffer.value(), offset, view.byte_length.0).map(Cow::Borrowed)
            }
        });
        Ok(Self { document, views: views.collect() })
    }

    pub fn view(&self, index: usize) -> Result<&[u8]> {
        lookup(&self.views, "buffer view", index)?.as_deref().at(format_args!("buffer view {index}"))
    }
}
