//! An HTML table as rows, named by its header cells.

use std::rc::Rc;

use jobgrid_model::Values;
use scraper::ElementRef;

use super::{page::PageRows, text};
use crate::rows::distinct_names;

const MOST_COLUMNS: usize = 1_000;
/// Further rows of header cells are data.
const MOST_HEADER_ROWS: usize = 10;
const NAME_CHARS: usize = 200;

/// The table's own rows, and not those of tables inside it.
pub(super) fn lines<'a>(table: ElementRef<'a>) -> impl Iterator<Item = ElementRef<'a>> {
    table.child_elements().flat_map(|section| section.child_elements()).filter(|line| is(*line, "tr"))
}

pub(super) fn is(element: ElementRef<'_>, name: &str) -> bool {
    element.value().name() == name
}

/// Adds the rows of those data lines that are `wanted`.
pub(super) fn read(
    table: ElementRef<'_>,
    wanted: impl Fn(ElementRef<'_>) -> bool,
    rows: &mut PageRows,
) -> Result<(), String> {
    let mut grid = Grid::default();
    let mut headers: Vec<Vec<Rc<str>>> = Vec::new();
    let mut names: Vec<String> = Vec::new();
    let mut section = None;
    for line in lines(table) {
        // No cell reaches beyond its section.
        let parent = line.parent().and_then(ElementRef::wrap);
        if std::mem::replace(&mut section, parent) != parent {
            grid = Grid::default();
        }
        let texts = grid.next_line(line)?;
        if texts.iter().all(|text| text.is_empty()) {
            continue;
        }
        // The corner above a column of row headers is often an empty data cell.
        let has_only_headers = cells(line).all(|cell| is(cell, "th") || text::of(cell).is_empty());
        let is_header = parent.is_some_and(|parent| is(parent, "thead"))
            || (has_only_headers && (headers.is_empty() || cells(line).all(|cell| is(cell, "th"))));
        if is_header && names.is_empty() && headers.len() < MOST_HEADER_ROWS {
            headers.push(texts);
        } else if wanted(line) && !(has_only_headers && headers.contains(&texts)) {
            if names.len() < texts.len().max(1) {
                let width = headers.iter().chain([&texts]).map(Vec::len).max().unwrap_or_default();
                names = column_names(&headers, width);
            }
            let cell = |at: usize| texts.get(at).map(|text| &**text).filter(|text| !text.is_empty()).into();
            rows.push(names.iter().enumerate().map(|(at, name)| (name.clone(), cell(at))).collect::<Values>())?;
        }
    }
    Ok(())
}

fn cells<'a>(line: ElementRef<'a>) -> impl Iterator<Item = ElementRef<'a>> {
    line.child_elements().filter(|cell| is(*cell, "td") || is(*cell, "th"))
}

/// For each column, the cell that was last placed there, and how many lines it has yet to fill.
#[derive(Default)]
struct Grid(Vec<(Rc<str>, usize)>);

impl Grid {
    /// A cell that spans several places gives its text to each.
    fn next_line(&mut self, line: ElementRef<'_>) -> Result<Vec<Rc<str>>, String> {
        let mut at = 0;
        for cell in cells(line) {
            let span = |name| cell.attr(name).and_then(|span| span.trim().parse::<usize>().ok());
            let height = span("rowspan").map_or(1, |height| if height == 0 { usize::MAX } else { height });
            // A note across the table is commonly given a span that is far too wide.
            let width = span("colspan").unwrap_or(1).max(1);
            at += self.0.iter().skip(at).take_while(|(_, lines)| *lines > 0).count();
            let is_alone = cells(line).nth(1).is_none() && !self.0.is_empty();
            let end = if is_alone { self.0.len().max(at + 1) } else { usize::MAX }.min(at.saturating_add(width));
            if end > MOST_COLUMNS {
                return Err(format!("a table has more than the limit of {MOST_COLUMNS} columns"));
            }
            self.0.resize(self.0.len().max(end), Default::default());
            self.0[at..end].fill((text::of(cell).into(), height));
            at = end;
        }
        let take = |(text, lines): &mut (Rc<str>, usize)| {
            let text = if *lines > 0 { text.clone() } else { Rc::default() };
            *lines = lines.saturating_sub(1);
            text
        };
        Ok(self.0.iter_mut().map(take).collect())
    }
}

/// Stacked headers are joined, as in "Sales 2027". One that spans all columns is the table's title.
fn column_names(headers: &[Vec<Rc<str>>], width: usize) -> Vec<String> {
    let is_title =
        |line: &&Vec<Rc<str>>| headers.len() > 1 && width > 1 && line.iter().all(|text| Rc::ptr_eq(text, &line[0]));
    let headers: Vec<_> = headers.iter().filter(|line| !is_title(line)).collect();
    let name = |at: usize| {
        let mut parts: Vec<&str> = headers.iter().filter_map(|line| line.get(at)).map(|text| &**text).collect();
        parts.retain(|part| !part.is_empty());
        parts.dedup();
        parts.join(" ").chars().take(NAME_CHARS).collect::<String>()
    };
    let names: Vec<String> = (0..width).map(name).collect();
    distinct_names(&names, str::to_owned)
}
