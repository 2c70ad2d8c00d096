use std::{fmt, str::FromStr};

use serde::{Deserialize, Serialize};

use crate::limits;

/// A place on the grid, counted from zero and written as in a spreadsheet: `B3` is column 1, row 2.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Cell {
    pub column: u32,
    pub row: u32,
}

impl Cell {
    /// `A` to `Z`, then `AA` and so on.
    pub fn column_name(column: u32) -> String {
        let letter = char::from(b'A' + (column % 26) as u8);
        match column / 26 {
            0 => letter.to_string(),
            higher => format!("{}{letter}", Self::column_name(higher - 1)),
        }
    }
}

impl fmt::Display for Cell {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}{}", Self::column_name(self.column), self.row + 1)
    }
}

impl FromStr for Cell {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let upper = text.trim().to_ascii_uppercase();
        let digits = upper.trim_start_matches(|c: char| c.is_ascii_uppercase());
        let letters = &upper[..upper.len() - digits.len()];
        let column = letters.bytes().fold(0_u32, |n, c| n.saturating_mul(26).saturating_add(u32::from(c - b'A') + 1));
        match (column, digits.parse::<u32>()) {
            (0, _) | (_, Ok(0) | Err(_)) => {
                Err(format!("`{text}` is not a cell; write a column and a row, such as B3"))
            }
            (column, Ok(row)) if column.max(row) <= limits::GRID_SIDE => Ok(Self { column: column - 1, row: row - 1 }),
            _ => Err(format!("cell `{text}` is past the grid's limit of {} rows and columns", limits::GRID_SIDE)),
        }
    }
}

impl TryFrom<String> for Cell {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        text.parse()
    }
}

impl From<Cell> for String {
    fn from(cell: Cell) -> Self {
        cell.to_string()
    }
}
