//! An attempt's log: valid UTF-8, masked, limited in size, and only ever appended to, since pages follow it by offset.

use std::{
    fs::{self, File},
    io::{self, Write},
    mem,
    path::Path,
};

use jobgrid_model::limits::LOG_BYTES;

use crate::{Mask, MaskStream, ansi::Plain};

/// How much of its end an overlong log keeps. That waits in memory until the attempt ends.
const END_BYTES: usize = 1_000_000;
/// What is left for the start, after the end and the two lines that mark the cut.
const START_BYTES: usize = LOG_BYTES as usize - END_BYTES - 300;
/// How the marks of a cut begin and end.
pub(crate) const BEFORE_CUT: &str = "\n[The log is cut at its limit";
pub(crate) const AFTER_CUT: &str = "left out here.]\n";
const RECENT_BYTES: usize = 400;
const RECENT_LINES: usize = 3;

pub(crate) struct Log<'a> {
    path: &'a Path,
    file: Option<File>,
    unwritten: Vec<u8>,
    /// The first bytes of a character whose other bytes are still to come.
    unfinished: Vec<u8>,
    mask: MaskStream<'a>,
    room: usize,
    end: String,
    left_out: usize,
    recent: String,
}

impl<'a> Log<'a> {
    /// With an empty path, nothing is written.
    pub fn new(path: &'a Path, mask: &'a Mask) -> Self {
        Self {
            path,
            file: None,
            unwritten: Vec::new(),
            unfinished: Vec::new(),
            mask: mask.stream(),
            room: START_BYTES,
            end: String::new(),
            left_out: 0,
            recent: String::new(),
        }
    }

    pub fn line(&mut self, line: &str) {
        self.write(format!("{line}\n").as_bytes());
    }

    pub fn write(&mut self, bytes: &[u8]) {
        let mut bytes = [&mem::take(&mut self.unfinished), bytes].concat();
        self.unfinished = bytes.split_off(whole_characters(&bytes));
        let text = String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into());
        let masked = self.mask.push(&text);
        self.keep(&masked);
    }

    /// Writes what was held back. Nothing may be written afterwards.
    pub fn close(&mut self) {
        let mut rest = self.mask.finish();
        rest.push_str(&String::from_utf8_lossy(&mem::take(&mut self.unfinished)));
        self.keep(&rest);
        self.trim_end();
        let left_out = mem::take(&mut self.left_out);
        if left_out > 0 {
            self.append(&format!("[{left_out} bytes are {AFTER_CUT}"));
        }
        let end = mem::take(&mut self.end);
        self.append(&end);
    }

    /// The last few lines, without their colours. Those may have split a secret, so mask the lines again.
    pub fn last_lines(&self) -> String {
        let recent = Plain::of(&self.recent).text;
        let lines: Vec<_> = recent.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()).collect();
        lines[lines.len().saturating_sub(RECENT_LINES)..].join("\n")
    }

    fn keep(&mut self, masked: &str) {
        let text = masked.replace('\0', "\u{fffd}");
        self.recent.push_str(&text);
        if keep_last(&mut self.recent, RECENT_BYTES) > 0 {
            self.recent.insert(0, '…');
        }

        let (start, end) = text.split_at(text.floor_char_boundary(self.room));
        self.room = if end.is_empty() { self.room - start.len() } else { 0 };
        self.append(start);
        self.end.push_str(end);
        // Trimming moves the whole end, so it waits until there is much to drop.
        if self.end.len() > 2 * END_BYTES {
            self.trim_end();
        }
    }

    fn trim_end(&mut self) {
        let dropped = keep_last(&mut self.end, END_BYTES);
        if dropped > 0 && self.left_out == 0 {
            let megabytes = LOG_BYTES / 1_000_000;
            self.append(&format!("{BEFORE_CUT} of {megabytes} MB. Its end follows when the step ends.]\n"));
        }
        self.left_out += dropped;
    }

    /// A log that can't be written doesn't fail the work that it describes.
    fn append(&mut self, text: &str) {
        if self.path.as_os_str().is_empty() {
            return;
        }
        let was_behind = !self.unwritten.is_empty();
        self.unwritten.extend(text.as_bytes());
        if let Err(error) = self.catch_up()
            && !was_behind
        {
            tracing::error!("the log {} can't be written: {error}", self.path.display());
        }
    }

    /// What a full disk refuses is tried again with the next write, and at the end.
    fn catch_up(&mut self) -> io::Result<()> {
        while !self.unwritten.is_empty() {
            let bytes = mem::take(&mut self.unwritten);
            let written = self.file().and_then(|file| file.write(&bytes));
            self.unwritten = bytes;
            self.unwritten.drain(..written?);
        }
        Ok(())
    }

    fn file(&mut self) -> io::Result<&mut File> {
        let file = match self.file.take() {
            Some(file) => file,
            None => {
                self.path.parent().map_or(Ok(()), fs::create_dir_all)?;
                File::create(self.path)?
            }
        };
        Ok(self.file.insert(file))
    }
}

/// The length of `bytes` without a last character that is only begun.
fn whole_characters(bytes: &[u8]) -> usize {
    let is_begun = |&start: &usize| {
        str::from_utf8(&bytes[start..]).is_err_and(|error| error.valid_up_to() == 0 && error.error_len().is_none())
    };
    (bytes.len().saturating_sub(3)..bytes.len()).find(is_begun).unwrap_or(bytes.len())
}

/// Gives how many bytes it dropped.
fn keep_last(text: &mut String, bytes: usize) -> usize {
    let dropped = text.ceil_char_boundary(text.len().saturating_sub(bytes));
    text.drain(..dropped);
    dropped
}
