//! The one way to a glTF file's numbers. An accessor is held against its bytes once, as it is opened.

use super::buffers::Data;
use crate::import::error::{At, Fault, Result, ensure, lookup};
use gltf::json::{accessor::ComponentType, validation::Checked::Valid};
use std::borrow::Cow;

/// Rows of numbers in a run of bytes.
struct Rows<'a> {
    bytes: Cow<'a, [u8]>,
    stride: usize,
    component: ComponentType,
}

impl<'a> Rows<'a> {
    fn new(view: &'a [u8], offset: u64, stride: usize, component: ComponentType, size: [usize; 2]) -> Result<Self> {
        let [count, width] = size;
        let row = width * component.size();
        let stride = if stride == 0 { row } else { stride };
        ensure!(stride >= row, "its rows of {row} bytes are {stride} apart");
        let length = count.checked_sub(1).map_or(0, |last| last.saturating_mul(stride).saturating_add(row));
        let bytes = view.get(offset as usize..).and_then(|rest| rest.get(..length));
        let short = || Fault(format!("{count} elements from byte {offset} do not fit in {} bytes", view.len()));
        Ok(Self { bytes: bytes.ok_or_else(short)?.into(), stride, component })
    }

    /// Fills `out` from the start of a row.
    fn read(&self, row: usize, out: &mut [f32]) {
        fn convert<const N: usize>(bytes: &[u8], out: &mut [f32], number: impl Fn([u8; N]) -> f32) {
            out.iter_mut().zip(bytes.as_chunks().0).for_each(|(out, &bytes)| *out = number(bytes));
        }
        let bytes = &self.bytes[row * self.stride..];
        match self.component {
            ComponentType::I8 => convert(bytes, out, |bytes| i8::from_le_bytes(bytes).into()),
            ComponentType::U8 => convert(bytes, out, |bytes| u8::from_le_bytes(bytes).into()),
            ComponentType::I16 => convert(bytes, out, |bytes| i16::from_le_bytes(bytes).into()),
            ComponentType::U16 => convert(bytes, out, |bytes| u16::from_le_bytes(bytes).into()),
            ComponentType::U32 => convert(bytes, out, |bytes| u32::from_le_bytes(bytes) as f32),
            ComponentType::F32 => convert(bytes, out, f32::from_le_bytes),
        }
    }

    /// A row that is one index. A float holds every index within the limit on vertices exactly.
    fn index(&self, row: usize) -> u32 {
        let mut number = [0.0];
        self.read(row, &mut number);
        if number[0] >= 0.0 { number[0] as u32 } else { u32::MAX }
    }
}

pub(super) struct Accessor<'a> {
    pub count: usize,
    /// Numbers in an element.
    pub width: usize,
    component: ComponentType,
    normalized: bool,
    /// `None` stands for zeros.
    dense: Option<Rows<'a>>,
    /// How many elements are replaced, which, and by what.
    sparse: Option<(usize, Rows<'a>, Rows<'a>)>,
}

impl Data<'_> {
    pub fn accessor(&self, index: usize) -> Result<Accessor<'_>> {
        let json = lookup(&self.document.accessors, "accessor", index)?;
        self.open(json).at(format_args!("accessor {index}"))
    }

    fn open(&self, json: &gltf::json::Accessor) -> Result<Accessor<'_>> {
        let (Valid(component), Valid(shape)) = (json.component_type, json.type_) else {
            return Err(Fault("its type is unknown".into()));
        };
        let (component, count, width) = (component.0, json.count.0 as usize, shape.multiplicity());
        let dense = json.buffer_view.map(|view| {
            let bytes = self.view(view.value())?;
            let stride = self.document.views[view.value()].byte_stride.unwrap_or_default().0;
            Rows::new(bytes, json.byte_offset.unwrap_or_default().0, stride, component, [count, width])
        });
        let sparse = json.sparse.as_ref().map(|sparse| {
            let (replaced, indices, values) = (sparse.count.0 as usize, &sparse.indices, &sparse.values);
            let Valid(index_type) = indices.component_type else {
                return Err(Fault("the type of its sparse indices is unknown".into()));
            };
            ensure!(replaced <= count, "it replaces {replaced} of {count} elements");
            let (index_bytes, value_bytes) =
                (self.view(indices.buffer_view.value())?, self.view(values.buffer_view.value())?);
            let indices = Rows::new(index_bytes, indices.byte_offset.0, 0, index_type.0, [replaced, 1])?;
            Ok((replaced, indices, Rows::new(value_bytes, values.byte_offset.0, 0, component, [replaced, width])?))
        });
        let (dense, sparse) = (dense.transpose()?, sparse.transpose()?);
        Ok(Accessor { count, width, component, normalized: json.normalized, dense, sparse })
    }
}

impl Accessor<'_> {
    /// This accessor's shape around decompressed numbers, which were `integers` or floats.
    #[cfg(feature = "draco")]
    pub fn with_numbers(&self, numbers: &[f32], integers: bool) -> Accessor<'static> {
        let bytes = bytemuck::cast_slice(numbers).to_vec().into();
        Accessor {
            count: numbers.len() / self.width,
            component: if integers { self.component } else { ComponentType::F32 },
            dense: Some(Rows { bytes, stride: 4 * self.width, component: ComponentType::F32 }),
            sparse: None,
            width: self.width,
            normalized: self.normalized,
        }
    }

    /// Colours, weights and rotations in integers are fractions, even where a file does not say so.
    pub fn fractions(self) -> Self {
        Self { normalized: true, ..self }
    }

    /// How many elements are stored in a row, if any, and how many as replacements.
    pub fn stored(&self) -> (Option<usize>, usize) {
        (self.dense.as_ref().map(|_| self.count), self.sparse.as_ref().map_or(0, |sparse| sparse.0))
    }

    /// Its count, unless that is large and nearly all of it is zeros that the file does not hold. Such positions,
    /// indices or times mean nothing, and would let a tiny file take gigabytes.
    pub fn backed_count(&self) -> Result<usize> {
        let (dense, sparse) = self.stored();
        let backed = dense.is_some() || self.count <= 4096 + 16 * sparse;
        ensure!(backed, "it counts {} elements, but holds only {sparse}", self.count);
        Ok(self.count)
    }

    fn read(&self, rows: &Rows, row: usize, out: &mut [f32]) {
        rows.read(row, out);
        let full = match self.component {
            _ if !self.normalized => return,
            ComponentType::F32 => return,
            ComponentType::I8 => 127.0,
            ComponentType::U8 => 255.0,
            ComponentType::I16 => 32767.0,
            ComponentType::U16 => 65535.0,
            ComponentType::U32 => u32::MAX as f32,
        };
        out.iter_mut().for_each(|number| *number = (*number / full).max(-1.0));
    }

    /// The indices of the replaced elements, with their rows among the sparse values.
    fn replacements(&self) -> impl Iterator<Item = Result<(u32, &Rows<'_>, usize)>> {
        self.sparse.iter().flat_map(move |(replaced, indices, values)| {
            (0..*replaced).map(move |row| {
                let index = indices.index(row);
                ensure!((index as usize) < self.count, "sparse index {index} is past {} elements", self.count);
                Ok((index, values, row))
            })
        })
    }

    /// All numbers. The caller has made sure of `count`, as zeros take no room in the file.
    pub fn numbers(&self) -> Result<Vec<f32>> {
        let mut numbers = vec![0.0; self.count * self.width];
        if let Some(dense) = &self.dense {
            numbers.chunks_exact_mut(self.width).enumerate().for_each(|(row, out)| self.read(dense, row, out));
        }
        for replacement in self.replacements() {
            let (index, values, row) = replacement?;
            self.read(values, row, &mut numbers[index as usize * self.width..][..self.width]);
        }
        Ok(numbers)
    }

    /// All numbers, as indices of vertices.
    pub fn indices(&self) -> Result<Vec<u32>> {
        ensure!(self.width == 1, "they are not scalars");
        self.backed_count()?;
        Ok(self.numbers()?.into_iter().map(|number| if number >= 0.0 { number as u32 } else { u32::MAX }).collect())
    }

    /// Visits the stored elements among the rising indices `wanted`, with their positions in `wanted`.
    /// A later visit replaces an earlier one. Numbers beyond the accessor's width are 1, as alpha needs.
    pub fn visit<const N: usize>(&self, wanted: &[u32], mut visit: impl FnMut(usize, [f32; N])) -> Result<()> {
        ensure!(self.width >= N.min(3), "it has {} numbers a vertex, not {N}", self.width);
        let needed = wanted.last().map_or(0, |&last| last as usize + 1);
        ensure!(needed <= self.count, "it has {} elements for {needed} vertices", self.count);
        let element = |rows: &Rows, row: usize| {
            let mut numbers = [1.0; N];
            self.read(rows, row, &mut numbers[..self.width.min(N)]);
            numbers
        };
        if let Some(dense) = &self.dense {
            wanted.iter().enumerate().for_each(|(slot, &row)| visit(slot, element(dense, row as usize)));
        }
        for replacement in self.replacements() {
            let (index, values, row) = replacement?;
            let slot = if needed == wanted.len() { Ok(index as usize) } else { wanted.binary_search(&index) };
            if let Some(slot) = slot.ok().filter(|&slot| slot < wanted.len()) {
                visit(slot, element(values, row));
            }
        }
        Ok(())
    }

    /// The elements at the rising indices `wanted`.
    pub fn gather<const N: usize>(&self, wanted: &[u32]) -> Result<Vec<[f32; N]>> {
        let mut elements = vec![[0.0; N]; wanted.len()];
        self.visit(wanted, |slot, element| elements[slot] = element)?;
        Ok(elements)
    }
}
