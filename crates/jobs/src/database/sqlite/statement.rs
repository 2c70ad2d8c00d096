//! A prepared statement whose values are read in place.
#![allow(unsafe_code, reason = "the driver copies each value and sends each row between threads, which is far slower")]

use std::{
    ffi::{CStr, CString, c_char, c_int},
    marker::PhantomData,
    ptr::{NonNull, null_mut},
    slice,
};

use libsqlite3_sys as ffi;
use sqlx::sqlite::LockedSqliteHandle;

use crate::rows::Cell;

/// It borrows the locked connection, which so stays open and is used by nobody else. Every `unsafe` block here relies
/// on that, and on `raw` being a statement of that connection until it is dropped.
pub(super) struct Statement<'a> {
    raw: NonNull<ffi::sqlite3_stmt>,
    database: *mut ffi::sqlite3,
    connection: PhantomData<&'a mut ()>,
}

impl<'a> Statement<'a> {
    pub fn new(handle: &'a mut LockedSqliteHandle<'_>, sql: &str) -> Result<Self, String> {
        let sql = CString::new(sql).map_err(|_| "a name or the query holds a NUL character")?;
        let (database, mut raw) = (handle.as_raw_handle().as_ptr(), null_mut());
        // SAFETY: `sql` ends in a NUL and outlives the call.
        unsafe { ffi::sqlite3_prepare_v2(database, sql.as_ptr(), -1, &mut raw, null_mut()) };
        NonNull::new(raw).map(|raw| Self { raw, database, connection: PhantomData }).ok_or_else(|| last_error(database))
    }

    pub fn only_reads(&self) -> bool {
        // SAFETY: see the struct.
        unsafe { ffi::sqlite3_stmt_readonly(self.raw.as_ptr()) != 0 }
    }

    pub fn width(&self) -> usize {
        // SAFETY: see the struct.
        unsafe { ffi::sqlite3_column_count(self.raw.as_ptr()) as usize }
    }

    pub fn name(&self, at: usize) -> String {
        // SAFETY: SQLite checks the position, and gives null or text that lasts until the next call.
        unsafe { owned(ffi::sqlite3_column_name(self.raw.as_ptr(), at as c_int)) }
    }

    pub fn declared_type(&self, at: usize) -> String {
        // SAFETY: as in `name`.
        unsafe { owned(ffi::sqlite3_column_decltype(self.raw.as_ptr(), at as c_int)) }
    }

    pub fn is_computed(&self, at: usize) -> bool {
        // SAFETY: as in `name`.
        unsafe { ffi::sqlite3_column_origin_name(self.raw.as_ptr(), at as c_int).is_null() }
    }

    /// What SQLite has no type for is bound as text.
    pub fn bind(&mut self, at: usize, cell: Cell) -> Result<(), String> {
        let (raw, number, copy) = (self.raw.as_ptr(), at as c_int + 1, ffi::SQLITE_TRANSIENT());
        // SAFETY: SQLite checks the position, and copies the bytes before it returns.
        let status = unsafe {
            match cell {
                Cell::Null => ffi::sqlite3_bind_null(raw, number),
                Cell::Bool(flag) => ffi::sqlite3_bind_int64(raw, number, flag.into()),
                Cell::Integer(value) => ffi::sqlite3_bind_int64(raw, number, value),
                Cell::Float(value) => ffi::sqlite3_bind_double(raw, number, value),
                Cell::Bytes(bytes) => {
                    ffi::sqlite3_bind_blob64(raw, number, bytes.as_ptr().cast(), bytes.len() as u64, copy)
                }
                Cell::Text(text) => ffi::sqlite3_bind_text64(
                    raw,
                    number,
                    text.as_ptr().cast(),
                    text.len() as u64,
                    copy,
                    ffi::SQLITE_UTF8 as u8,
                ),
                other => return self.bind(at, Cell::Text(&other.to_string())),
            }
        };
        if status == ffi::SQLITE_OK { Ok(()) } else { Err(last_error(self.database)) }
    }

    /// Gives whether there is a row. After the last, the statement can run again.
    pub fn step(&mut self) -> Result<bool, String> {
        // SAFETY: see the struct.
        match unsafe { ffi::sqlite3_step(self.raw.as_ptr()) } {
            ffi::SQLITE_ROW => Ok(true),
            ffi::SQLITE_DONE => {
                // SAFETY: see the struct.
                unsafe { ffi::sqlite3_reset(self.raw.as_ptr()) };
                Ok(false)
            }
            _ => Err(last_error(self.database)),
        }
    }

    /// Text that is not UTF-8 comes as bytes.
    pub fn cell(&mut self, at: usize) -> Cell<'_> {
        // SAFETY: SQLite checks the position. No other thread has the connection, so the value needs no lock of its
        // own, and its bytes last until the next call, which the borrow of `self` rules out.
        unsafe {
            let value = ffi::sqlite3_column_value(self.raw.as_ptr(), at as c_int);
            let bytes = |start: *const u8| match start.is_null() {
                true => &[][..],
                false => slice::from_raw_parts(start, ffi::sqlite3_value_bytes(value) as usize),
            };
            match ffi::sqlite3_value_type(value) {
                ffi::SQLITE_INTEGER => Cell::Integer(ffi::sqlite3_value_int64(value)),
                ffi::SQLITE_FLOAT => Cell::Float(ffi::sqlite3_value_double(value)),
                ffi::SQLITE_BLOB => Cell::Bytes(bytes(ffi::sqlite3_value_blob(value).cast())),
                ffi::SQLITE_TEXT => {
                    let bytes = bytes(ffi::sqlite3_value_text(value));
                    str::from_utf8(bytes).map_or(Cell::Bytes(bytes), Cell::Text)
                }
                _ => Cell::Null,
            }
        }
    }
}

impl Drop for Statement<'_> {
    fn drop(&mut self) {
        // SAFETY: it is not used again.
        unsafe { ffi::sqlite3_finalize(self.raw.as_ptr()) };
    }
}

fn last_error(database: *mut ffi::sqlite3) -> String {
    // SAFETY: the callers hold the open connection's lock.
    unsafe { owned(ffi::sqlite3_errmsg(database)) }
}

/// # Safety
/// `text` is null or ends in a NUL.
unsafe fn owned(text: *const c_char) -> String {
    // SAFETY: the caller's promise.
    if text.is_null() { String::new() } else { unsafe { CStr::from_ptr(text) }.to_string_lossy().into_owned() }
}
