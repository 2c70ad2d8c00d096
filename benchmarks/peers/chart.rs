//! The tools' times as an SVG: a row for each tool, and a panel of bars on a logarithmic scale for each load.

use crate::support::beside_make::{LOADS, Times};

const MARGIN: f64 = 24.0;
const NAMES_WIDTH: f64 = 230.0;
const PANEL_WIDTH: f64 = 220.0;
/// The rest of a panel is for the figure after its longest bar.
const AXIS_WIDTH: f64 = 168.0;
const ROWS_TOP: f64 = 100.0;
const ROW_HEIGHT: f64 = 28.0;
const BAR_HEIGHT: f64 = 16.0;

/// It has its own background, since a page's theme may differ from the system's, which is all that an image can see.
const STYLE: &str = "
svg { --paper: #fff; --line: #d8dee4; --ink: #1f2328; --muted: #59636e; --ours: #2563eb; --peer: #a3adb8 }
@media (prefers-color-scheme: dark) {
  svg { --paper: #0d1117; --line: #30363d; --ink: #e6edf3; --muted: #9198a1; --ours: #58a6ff; --peer: #566170 }
}
text { font: 13px system-ui, sans-serif; fill: var(--ink); dominant-baseline: central }
line { stroke: var(--line) }
.paper { fill: var(--paper); stroke: var(--line) }
.title { font-size: 17px; font-weight: 600 }
.load { font-weight: 600 }
.note, .floor text { fill: var(--muted) }
.tick { font-size: 11px; fill: var(--muted); text-anchor: middle }
.figure { font-size: 12px; stroke: var(--paper); stroke-width: 5px; stroke-linejoin: round; paint-order: stroke }
.ours rect, .ours text { fill: var(--ours); font-weight: 700 }
.peer rect { fill: var(--peer) }
.floor rect { fill: var(--paper); stroke: var(--peer) }
";

/// Runs from one power of ten milliseconds to another.
struct Axis {
    first_power: i32,
    last_power: i32,
}

pub fn draw(ours: &Times, floor: &Times, mut peers: Vec<&Times>) -> String {
    let slowness = |times: &Times| times.milliseconds.iter().product::<f64>();
    peers.sort_by(|a, b| slowness(a).total_cmp(&slowness(b)));
    let mut rows = vec![("floor", floor), ("ours", ours)];
    rows.extend(peers.into_iter().map(|times| ("peer", times)));
    let axis = Axis::around(rows.iter().flat_map(|(_, times)| times.milliseconds));
    let bottom = row_top(rows.len());
    let (width, height) = (panel_left(LOADS.len()) + MARGIN / 2.0, bottom + 2.0 * MARGIN);

    let mut lines = vec![
        format!(
            r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}" role="img">"#
        ),
        "<title>How long Jobgrid and other tools take to run three loads</title>".to_owned(),
        format!("<style>{STYLE}</style>"),
        format!(r#"<rect class="paper" x="0.5" y="0.5" width="{}" height="{}" rx="8"/>"#, width - 1.0, height - 1.0),
        text("title", MARGIN, 30.0, "From submitting a load until it has ended"),
        text(
            "note",
            MARGIN,
            53.0,
            "Each step starts a process. Shorter is better, and each line is ten times the last.",
        ),
    ];
    for (panel, load) in LOADS.into_iter().enumerate() {
        lines.push(text("load", panel_left(panel), ROWS_TOP - 14.0, &load.title()));
        for power in axis.first_power..=axis.last_power {
            let milliseconds = 10_f64.powi(power);
            let x = panel_left(panel) + axis.length(milliseconds);
            lines.push(format!(r#"<line x1="{x}" x2="{x}" y1="{ROWS_TOP}" y2="{}"/>"#, bottom + 4.0));
            if (power - axis.first_power) % 2 == 0 {
                lines.push(text("tick", x, bottom + 16.0, &duration(milliseconds)));
            }
        }
    }
    for (row, (class, times)) in rows.into_iter().enumerate() {
        let middle = row_top(row) + ROW_HEIGHT / 2.0;
        lines.push(format!(r#"<g class="{class}">"#));
        lines.push(text("tool", MARGIN, middle, &times.tool));
        for (panel, milliseconds) in times.milliseconds.into_iter().enumerate() {
            let (x, y, length) = (panel_left(panel), middle - BAR_HEIGHT / 2.0, axis.length(milliseconds));
            lines.push(format!(r#"<rect x="{x}" y="{y}" width="{length}" height="{BAR_HEIGHT}" rx="2"/>"#));
            lines.push(text("figure", x + length + 6.0, middle, &duration(milliseconds)));
        }
        lines.push("</g>".to_owned());
    }
    lines.join("\n") + "\n</svg>\n"
}

impl Axis {
    fn around(milliseconds: impl Iterator<Item = f64>) -> Self {
        let (least, most) =
            milliseconds.fold((f64::INFINITY, 0.0_f64), |(least, most), time| (least.min(time), most.max(time)));
        Self { first_power: least.log10().ceil() as i32 - 1, last_power: most.log10().ceil() as i32 }
    }

    fn length(&self, milliseconds: f64) -> f64 {
        let powers = milliseconds.log10() - f64::from(self.first_power);
        (powers / f64::from(self.last_power - self.first_power) * AXIS_WIDTH).round()
    }
}

fn panel_left(panel: usize) -> f64 {
    MARGIN + NAMES_WIDTH + panel as f64 * PANEL_WIDTH
}

fn row_top(row: usize) -> f64 {
    ROWS_TOP + row as f64 * ROW_HEIGHT
}

fn text(class: &str, x: f64, y: f64, words: &str) -> String {
    let words = words.replace('&', "&amp;").replace('<', "&lt;");
    format!(r#"<text class="{class}" x="{x}" y="{y}">{words}</text>"#)
}

fn duration(milliseconds: f64) -> String {
    if milliseconds.round() < 1000.0 {
        format!("{milliseconds:.0} ms")
    } else {
        format!("{} s", (milliseconds / 100.0).round() / 10.0)
    }
}
