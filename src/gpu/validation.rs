//! What the validation layer checks, and what it has said.

use super::{Error, Result};
use crate::open::Open;
use ash::vk;
use serde::Serialize;
use std::{
    ffi::{CStr, c_void},
    io::Write,
    sync::{Arc, Mutex, MutexGuard, PoisonError},
};

/// How the validation layer is set up.
#[derive(Clone, Debug)]
pub struct Validation {
    /// What it looks for.
    pub checks: Vec<Check>,
    /// A mistake to make on purpose.
    #[doc(hidden)]
    pub fault: Option<Fault>,
    /// Where its messages go.
    pub log: Log,
    #[doc(hidden)]
    pub _open: Open,
}

impl Default for Validation {
    fn default() -> Self {
        Self { checks: vec![Check::Core, Check::Sync], fault: None, log: Log::default(), _open: Open }
    }
}

/// A mode of the validation layer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
pub enum Check {
    /// The rules of the specification.
    Core,
    /// Missing barriers.
    Sync,
    /// Shaders instrumented to catch accesses out of bounds.
    Gpu,
    /// Legal but unwise use.
    Best,
    /// Prints what shaders say with `debugPrintfEXT`.
    Printf,
}

/// A mistake made on purpose, to show that the layer catches it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[non_exhaustive]
#[doc(hidden)]
pub enum Fault {
    /// No barrier between skinning and drawing.
    SkinBarrier,
    /// The picture is drawn to in the wrong layout.
    ImageLayout,
    /// A buffer is never destroyed.
    LeakedBuffer,
    /// A shader reads past the end of a buffer.
    OutOfBounds,
}

impl Validation {
    /// Fails if the checks cannot catch the fault, or a layer of this version cannot make them.
    pub(super) fn check(&self, layer_version: u32) -> Result<()> {
        let needed = match self.fault {
            Some(Fault::SkinBarrier) => Some(Check::Sync),
            Some(Fault::ImageLayout) => Some(Check::Core),
            Some(Fault::OutOfBounds) => Some(Check::Gpu),
            Some(Fault::LeakedBuffer) | None => None,
        };
        if let Some(check) = needed.filter(|check| !self.checks.contains(check)) {
            return Err(Error::Uncaught(check));
        }
        let text = |version| {
            format!(
                "{}.{}.{}",
                vk::api_version_major(version),
                vk::api_version_minor(version),
                vk::api_version_patch(version)
            )
        };
        let too_new = |(checks, _, since): &&(&[Check], &str, u32)| {
            layer_version < *since && checks.iter().all(|check| self.checks.contains(check))
        };
        OLDEST_LAYERS.iter().find(too_new).map_or(Ok(()), |&(_, what, since)| {
            Err(Error::Unchecked(format!(
                "the validation layer is version {}, which is too old for {what}. Install {} or later",
                text(layer_version),
                text(since)
            )))
        })
    }
}

/// Checks, what to call them, and the first layer that makes them.
const OLDEST_LAYERS: [(&[Check], &str, u32); 2] = [
    (&[], "Vulkan 1.3", vk::make_api_version(0, 1, 3, 204)),
    (&[Check::Gpu, Check::Printf], "`gpu` and `printf` at once", vk::make_api_version(0, 1, 4, 304)),
];

/// One kind of message from the layer.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Message {
    /// The layer's name for the rule.
    pub id: String,
    /// Whether it is an error, not a warning.
    pub error: bool,
    /// The pass that was being recorded.
    pub pass: Option<String>,
    /// The names of the objects involved.
    pub objects: Vec<String>,
    /// The text of the first such message.
    pub text: String,
    /// How many came with this rule, pass and objects.
    pub count: u64,
}

/// The layer's messages, grouped. Clones share one list, which outlives the device, so that it also
/// holds what the layer says at teardown. The first message of each group goes to standard error too.
#[derive(Clone, Debug, Default)]
pub struct Log(Arc<Mutex<Heard>>);

#[derive(Debug, Default)]
struct Heard {
    groups: Vec<Message>,
    /// The pass that is being recorded.
    pass: Option<String>,
}

/// Newer layers say with these how they have set themselves up, or that their own checks are slow. None is a fault.
const LAYER_NOTICES: [&str; 3] =
    ["VALIDATION-SETTINGS", "WARNING-Setting-Limit-Adjusted", "GPUAV-Compile-time-general-buffer"];

/// A mistake that recurs with ever new objects must not fill the memory.
const MAX_GROUPS: usize = 1000;

impl Log {
    /// The messages so far.
    pub fn messages(&self) -> Vec<Message> {
        self.lock().groups.clone()
    }

    pub(super) fn set_pass(&self, pass: Option<&str>) {
        self.lock().pass = pass.map(String::from);
    }

    fn lock(&self) -> MutexGuard<'_, Heard> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn add(&self, new: Message) {
        if LAYER_NOTICES.contains(&new.id.as_str()) && !new.error {
            return;
        }
        let Heard { groups, pass } = &mut *self.lock();
        let new = Message { pass: new.pass.or_else(|| pass.clone()), ..new };
        let full = groups.len() >= MAX_GROUPS;
        let alike = |old: &Message| old.id == new.id && (full || old.pass == new.pass && old.objects == new.objects);
        if let Some(group) = groups.iter_mut().find(|old| alike(old)) {
            group.count += 1;
        } else {
            let pass = new.pass.as_ref().map(|pass| format!(" in pass {pass}")).unwrap_or_default();
            say(&format!("validation{pass}: {}", new.text));
            groups.push(new);
        }
    }

    /// The messenger's settings. They point at `self`, which must neither move nor die before the instance.
    pub(super) fn messenger(&self, checks: &[Check]) -> vk::DebugUtilsMessengerCreateInfoEXT<'static> {
        use vk::{DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Kind};
        let printing = if checks.contains(&Check::Printf) { Severity::INFO } else { Severity::empty() };
        vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR | printing)
            .message_type(Kind::VALIDATION | Kind::PERFORMANCE)
            .pfn_user_callback(Some(receive))
            .user_data(std::ptr::from_ref(self).cast_mut().cast())
    }
}

/// What a shader has said, without the layer's heading: an older layer's, or a newer one's.
fn printed(message: &str) -> &str {
    let older = message.split_once("| MessageID = ").and_then(|(_, rest)| rest.split_once(" | "));
    older.or(message.split_once("DebugPrintf:\n")).map_or(message, |(_, said)| said).trim_end()
}

/// Vulkan gives a null pointer for an empty list, which a slice may not have.
unsafe fn list<'a, T>(first: *const T, count: u32) -> &'a [T] {
    // SAFETY: the caller passes a pointer and count that Vulkan gave it.
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(first, count as usize) } }
}

unsafe extern "system" fn receive(
    severity: vk::DebugUtilsMessageSeverityFlagsEXT,
    _kind: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    log: *mut c_void,
) -> vk::Bool32 {
    let owned = |text: Option<&CStr>| text.map(|text| text.to_string_lossy().into_owned());
    // SAFETY: the layer's data is valid during the call, and `log` is the one that `messenger` gave.
    unsafe {
        let data = &*data;
        let labels = list(data.p_cmd_buf_labels, data.cmd_buf_label_count);
        let objects = list(data.p_objects, data.object_count);
        let id = owned(data.message_id_name_as_c_str()).unwrap_or_default();
        let text = owned(data.message_as_c_str()).unwrap_or_default();
        if id.ends_with("DEBUG-PRINTF") {
            say(printed(&text));
        } else if severity != vk::DebugUtilsMessageSeverityFlagsEXT::INFO {
            (*log.cast::<Log>()).add(Message {
                id,
                error: severity == vk::DebugUtilsMessageSeverityFlagsEXT::ERROR,
                pass: labels.first().and_then(|label| owned(label.label_name_as_c_str())),
                objects: objects.iter().filter_map(|object| owned(object.object_name_as_c_str())).collect(),
                text,
                count: 1,
            });
        }
    }
    vk::FALSE
}

/// Unlike `eprintln!` it outlives a closed pipe. A panic in the layer's callback would abort the program.
fn say(line: &str) {
    _ = writeln!(std::io::stderr(), "{line}");
}
