//! Where a series' points go on a plot whose sides both run from 0 to 100.

use jobgrid_model::catalog::Point;

const ABOUT_TICKS: f64 = 4.0;

pub(super) struct Plot {
    /// Milliseconds.
    times: (f64, f64),
    /// Round values, from the bottom of the plot to its top.
    pub ticks: Vec<f64>,
}

impl Plot {
    pub fn of(points: &[Point]) -> Option<Self> {
        let values = || points.iter().flat_map(|point| [Some(point.value), point.expected]).flatten();
        let (least, most) = (values().reduce(f64::min)?, values().reduce(f64::max)?);
        // A forecast can overshoot to below zero, where a count never goes.
        let least = if points.iter().all(|point| point.value >= 0.0) { least.max(0.0) } else { least };
        // A level series lies in the middle.
        let margin = if most - least <= most.abs() * 1e-9 { (most.abs() / 100.0).max(1.0) } else { 0.0 };
        let (least, most) = (least - margin, most + margin);
        let wanted = most / ABOUT_TICKS - least / ABOUT_TICKS;
        let power = 10_f64.powf(wanted.log10().floor());
        let step = [1.0, 2.0, 5.0, 10.0].map(|factor| factor * power).into_iter().find(|step| *step >= wanted)?;
        let ticks = ((least / step).floor() as i64..=(most / step).ceil() as i64).map(|tick| tick as f64 * step);
        Some(Self { times: (time(points.first()?), time(points.last()?)), ticks: ticks.collect() })
    }

    pub fn x(&self, point: &Point) -> f64 {
        place(time(point), self.times)
    }

    pub fn y(&self, value: f64) -> f64 {
        100.0 - place(value, (self.ticks[0], self.ticks[self.ticks.len() - 1])).clamp(0.0, 100.0)
    }

    /// An SVG path through the points that have a value.
    pub fn line(&self, points: &[Point], value: fn(&Point) -> Option<f64>) -> String {
        let corners = points.iter().filter_map(|it| Some(format!("{:.2} {:.2}", self.x(it), self.y(value(it)?))));
        corners.enumerate().map(|(index, corner)| (if index == 0 { "M" } else { "L" }).to_owned() + &corner).collect()
    }

    /// An anomaly is easier to hit than its neighbours, of which there may be several to a pixel.
    pub fn nearest(&self, points: &[Point], x: f64) -> Option<usize> {
        let distance =
            |index: &usize| (self.x(&points[*index]) - x).abs() - f64::from(u8::from(points[*index].anomaly));
        (0..points.len()).min_by(|a, b| distance(a).total_cmp(&distance(b)))
    }
}

fn time(point: &Point) -> f64 {
    point.at.timestamp_millis() as f64
}

fn place(value: f64, (from, to): (f64, f64)) -> f64 {
    if to > from { 100.0 * (value - from) / (to - from) } else { 50.0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn points(values: &[f64]) -> Vec<Point> {
        let at = |second| chrono::DateTime::from_timestamp(second, 0).unwrap();
        (0..)
            .zip(values)
            .map(|(second, &value)| Point { at: at(second), value, expected: None, anomaly: false })
            .collect()
    }

    #[test]
    fn ticks_are_round_and_enclose_the_values() {
        let points = points(&[12.0, 131.0, -4.0]);
        let plot = Plot::of(&points).unwrap();
        assert_eq!(plot.ticks, [-50.0, 0.0, 50.0, 100.0, 150.0]);
        assert_eq!(plot.line(&points, |point| Some(point.value)), "M0.00 69.00L50.00 9.50L100.00 77.00");
    }

    #[test]
    fn a_lone_point_lies_in_the_middle() {
        let points = points(&[0.0]);
        let plot = Plot::of(&points).unwrap();
        assert_eq!((plot.x(&points[0]), plot.y(0.0)), (50.0, 50.0));
        assert!(Plot::of(&[]).is_none());
    }
}
