//! Scores detections as the Numenta Anomaly Benchmark's standard profile does.

use std::{collections::BTreeMap, fs, io, ops::RangeInclusive, path::Path};

/// What a false detection costs at most. A window that is found at its start earns 1, and one that is missed costs 1.
const FALSE_COST: f64 = 0.11;

/// A series with its labelled anomaly windows.
pub struct Labelled {
    /// Its file's stem.
    pub name: String,
    times: Vec<String>,
    windows: Vec<RangeInclusive<usize>>,
}

#[derive(Debug, Default, PartialEq)]
pub struct Score {
    pub raw: f64,
    pub found: usize,
    pub windows: usize,
    pub false_points: usize,
}

/// Reads a folder of CSV files, and the `windows.json` that labels them.
pub fn read(folder: &Path) -> io::Result<Vec<Labelled>> {
    let labels: BTreeMap<String, Vec<[String; 2]>> = serde_json::from_slice(&fs::read(folder.join("windows.json"))?)?;
    let series = |(file, windows): (String, Vec<[String; 2]>)| {
        let times = fs::read_to_string(folder.join(&file))?.lines().skip(1).map(to_second).collect();
        Ok(Labelled::new(file.trim_end_matches(".csv"), times, &windows))
    };
    labels.into_iter().map(series).collect()
}

fn to_second(time: &str) -> String {
    time.chars().take("2014-07-01 00:00:00".len()).collect::<String>().replace('T', " ")
}

impl Labelled {
    pub fn new(name: &str, times: Vec<String>, windows: &[[String; 2]]) -> Self {
        let mut series = Self { name: name.to_owned(), times, windows: Vec::new() };
        series.windows = windows.iter().map(|[start, end]| series.row(start)..=series.row(end)).collect();
        series
    }

    /// Takes the `anomalies` output of a step.
    pub fn score(&self, anomalies: &serde_json::Value) -> Score {
        let probation = (self.times.len() * 15 / 100).min(750);
        let rows = anomalies.as_array().into_iter().flatten().filter_map(|it| Some(self.row(it["at"].as_str()?)));
        let rows: Vec<usize> = rows.filter(|&row| row >= probation).collect();
        let sigmoid = |position: f64| if position > 3.0 { -1.0 } else { 2.0 / (1.0 + (5.0 * position).exp()) - 1.0 };
        let mut score = Score::default();
        for window in self.windows.iter().filter(|window| *window.end() >= probation) {
            let (first, after) = (rows.iter().filter(|row| window.contains(row)).min(), window.end() + 1);
            let earned =
                |row: &usize| sigmoid(-((after - row) as f64) / (after - window.start()) as f64) / sigmoid(-1.0);
            score.raw += first.map_or(-1.0, earned);
            score.found += usize::from(first.is_some());
            score.windows += 1;
        }
        for row in rows.into_iter().filter(|row| !self.windows.iter().any(|window| window.contains(row))) {
            let before = self.windows.iter().rfind(|window| *window.end() < row);
            let lateness = before.map(|window| (row - window.end()) as f64 / (window.end() - window.start()) as f64);
            score.raw += FALSE_COST * lateness.map_or(-1.0, sigmoid);
            score.false_points += 1;
        }
        score
    }

    fn row(&self, time: &str) -> usize {
        let time = to_second(time);
        self.times.partition_point(|other| *other < time)
    }
}
