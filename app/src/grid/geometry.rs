//! Where cells are, in pixels from the grid's corner.

use std::ops::Range;

use jobgrid_model::Cell;

pub const CELL: Point = Point { x: 172.0, y: 76.0 };
pub const GAP: Point = Point { x: 36.0, y: 20.0 };
const PITCH: Point = Point { x: CELL.x + GAP.x, y: CELL.y + GAP.y };
/// Room for the names of the rows and the columns.
const MARGIN: Point = Point { x: 44.0, y: 36.0 };
/// How many cells are drawn past each edge of the view, so that scrolling and tabbing find them ready.
const OVERSCAN: u32 = 2;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Point {
    pub x: f64,
    pub y: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Size {
    pub columns: u32,
    pub rows: u32,
}

impl Size {
    pub fn covering(self, other: Self) -> Self {
        Self { columns: self.columns.max(other.columns), rows: self.rows.max(other.rows) }
    }

    pub(super) fn style(self) -> String {
        let end = cell_origin(Cell { column: self.columns, row: self.rows });
        format!("width:{}px;height:{}px;--cell-width:{}px;--cell-height:{}px", end.x, end.y, CELL.x, CELL.y)
    }
}

pub fn cell_origin(cell: Cell) -> Point {
    Point { x: MARGIN.x + f64::from(cell.column) * PITCH.x, y: MARGIN.y + f64::from(cell.row) * PITCH.y }
}

/// Where arrows leave a cell.
pub fn outlet(cell: Cell) -> Point {
    let origin = cell_origin(cell);
    Point { x: origin.x + CELL.x, y: origin.y + CELL.y / 2.0 }
}

pub fn cell_style(cell: Cell) -> String {
    let Point { x, y } = cell_origin(cell);
    format!("--x:{x}px;--y:{y}px")
}

/// The nearest cell.
pub fn cell_at(point: Point) -> Cell {
    let column = (point.x - MARGIN.x + GAP.x / 2.0) / PITCH.x;
    let row = (point.y - MARGIN.y + GAP.y / 2.0) / PITCH.y;
    Cell { column: column as u32, row: row as u32 }
}

/// The column to the right of `point`, if that is in the gap between two.
pub fn gap_before(point: Point) -> Option<u32> {
    let along = (point.x - MARGIN.x + GAP.x).max(0.0);
    (along % PITCH.x < GAP.x).then_some((along / PITCH.x) as u32)
}

/// Scrolls as little as it takes to show the cell.
pub(super) fn reveal(scroller: &web_sys::Element, cell: Cell) {
    let fit = |scrolled: i32, view: i32, start: f64, margin: f64, length: f64| {
        scrolled.max((start + length) as i32 - view).min((start - margin) as i32)
    };
    let origin = cell_origin(cell);
    scroller.set_scroll_left(fit(scroller.scroll_left(), scroller.client_width(), origin.x, MARGIN.x, CELL.x + 8.0));
    scroller.set_scroll_top(fit(scroller.scroll_top(), scroller.client_height(), origin.y, MARGIN.y, CELL.y + 8.0));
}

/// The cells that are drawn, both corners included.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Window {
    first: Cell,
    last: Cell,
}

impl Window {
    /// A guess, for the server, which can't measure.
    pub fn at_first() -> Self {
        Self::around(Point::default(), 1200.0, 800.0)
    }

    pub fn around(corner: Point, width: f64, height: f64) -> Self {
        let (first, last) = (cell_at(corner), cell_at(Point { x: corner.x + width, y: corner.y + height }));
        Self {
            first: Cell { column: first.column.saturating_sub(OVERSCAN), row: first.row.saturating_sub(OVERSCAN) },
            last: Cell { column: last.column + OVERSCAN, row: last.row + OVERSCAN },
        }
    }

    pub fn columns(self, size: Size) -> Range<u32> {
        self.first.column..size.columns.min(self.last.column + 1)
    }

    pub fn rows(self, size: Size) -> Range<u32> {
        self.first.row..size.rows.min(self.last.row + 1)
    }

    /// Whether any of the rectangle with these corners is inside.
    pub fn meets(self, a: Cell, b: Cell) -> bool {
        a.column.min(b.column) <= self.last.column
            && a.column.max(b.column) >= self.first.column
            && a.row.min(b.row) <= self.last.row
            && a.row.max(b.row) >= self.first.row
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_point_is_in_a_cell_or_in_the_gap_before_one() {
        let cell = Cell { column: 3, row: 2 };
        let Point { x, y } = cell_origin(cell);
        for inside in [Point { x: x + 1.0, y: y + 1.0 }, Point { x: x + CELL.x - 1.0, y: y + CELL.y - 1.0 }] {
            assert_eq!((cell_at(inside), gap_before(inside)), (cell, None));
        }
        assert_eq!(gap_before(Point { x: x - 1.0, y }), Some(3));
        assert_eq!(gap_before(Point { x: x + CELL.x + 1.0, y }), Some(4));
        assert_eq!(gap_before(Point::default()), Some(0));
    }
}
