//! Items that wait in a temporary file, so that memory doesn't grow with their number.

use std::{
    fs::File,
    io::{self, BufRead, BufReader, BufWriter, Seek, Write},
    marker::PhantomData,
};

use serde::{Serialize, de::DeserializeOwned};

pub(crate) struct Spool<T> {
    file: BufWriter<File>,
    item: PhantomData<T>,
}

impl<T: Serialize + DeserializeOwned> Spool<T> {
    pub fn new() -> Result<Self, String> {
        Ok(Self { file: BufWriter::new(tempfile::tempfile().map_err(explain)?), item: PhantomData })
    }

    pub fn push(&mut self, item: &T) -> Result<(), String> {
        serde_json::to_writer(&mut self.file, item).map_err(|error| explain(error.into()))?;
        self.file.write_all(b"\n").map_err(explain)
    }

    pub fn into_items(self) -> Result<impl Iterator<Item = Result<T, String>>, String> {
        let mut file = self.file.into_inner().map_err(|error| explain(error.into_error()))?;
        file.rewind().map_err(explain)?;
        let read = |line: io::Result<String>| Ok(serde_json::from_str(&line?)?);
        Ok(BufReader::new(file).lines().map(move |line| read(line).map_err(explain)))
    }
}

fn explain(error: io::Error) -> String {
    format!("a temporary file can't be used: {error}; check the room in TMPDIR")
}
