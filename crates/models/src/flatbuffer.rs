//! Reads tables of a FlatBuffer. The official crate does that only through generated, unsafe code.

#[derive(Clone, Copy)]
pub struct Table<'a> {
    bytes: &'a [u8],
    start: usize,
}

impl<'a> Table<'a> {
    pub fn root(bytes: &'a [u8]) -> Option<Self> {
        Some(Self { bytes, start: Self { bytes, start: 0 }.follow(0)? })
    }

    /// A field that is left out is 0.
    pub fn byte(self, field: usize) -> u8 {
        self.field(field).and_then(|at| self.read(at)).map_or(0, u8::from_le_bytes)
    }

    /// A field that is left out is 0.
    pub fn index(self, field: usize) -> usize {
        self.field(field).and_then(|at| self.word(at)).unwrap_or(0)
    }

    pub fn bytes(self, field: usize) -> Option<&'a [u8]> {
        let (start, length) = self.vector(field)?;
        self.bytes.get(start..)?.get(..length)
    }

    pub fn indices(self, field: usize) -> Option<Vec<usize>> {
        let (start, length) = self.vector(field)?;
        (0..length).map(|item| self.word(start + 4 * item)).collect()
    }

    pub fn tables(self, field: usize) -> Option<Vec<Self>> {
        let (start, length) = self.vector(field)?;
        (0..length)
            .map(|item| Some(Self { start: self.follow(start + 4 * item)?, ..self }))
            .collect()
    }

    fn read<const N: usize>(self, at: usize) -> Option<[u8; N]> {
        self.bytes.get(at..)?.first_chunk().copied()
    }

    fn word(self, at: usize) -> Option<usize> {
        Some(u32::from_le_bytes(self.read(at)?) as usize)
    }

    fn follow(self, at: usize) -> Option<usize> {
        at.checked_add(self.word(at)?)
    }

    fn field(self, field: usize) -> Option<usize> {
        let back = i32::from_le_bytes(self.read(self.start)?);
        let layout = self.start.checked_add_signed(-(back as isize))?;
        let entry = |at| Some(usize::from(u16::from_le_bytes(self.read(layout + at)?)));
        let (at, length) = (4 + 2 * field, entry(0)?);
        entry(at).filter(|&offset| at < length && offset > 0).map(|offset| self.start + offset)
    }

    fn vector(self, field: usize) -> Option<(usize, usize)> {
        let start = self.follow(self.field(field)?)?;
        Some((start + 4, self.word(start)?))
    }
}
