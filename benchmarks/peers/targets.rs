//! The speed that Jobgrid aims for, and whether this run reached it.

use crate::{
    data_tools::Comparison,
    orchestrators::TUNED_TEMPORAL,
    scripts::Peer,
    support::{
        beside_make::{Figures, LOADS, Times},
        data_jobs::{DataJob, Figure},
    },
};

/// For each of `LOADS`.
const MOST_TIMES_MAKE: [f64; 3] = [2.0, 1.6, 1.15];
const LEAST_TIMES_TEMPORAL: f64 = 5.0;
const MOST_READY_MILLISECONDS: f64 = 100.0;
const MOST_IDLE_MEGABYTES: f64 = 30.0;
const LEAST_TIMES_DATA_TOOL: f64 = 2.0;
const MOST_DATA_MEGABYTES: f64 = 300.0;
const MOST_DATA_MEGABYTES_AT_TEN_TIMES: f64 = 1000.0;

#[derive(Default)]
pub struct Targets(Vec<Target>);

struct Target {
    what: String,
    goal: String,
    /// What was measured, and whether that meets the goal. There is none if the goal needs a peer that didn't run.
    outcome: Option<(String, bool)>,
}

impl Targets {
    pub fn add_workflows(&mut self, figures: &Figures, peers: &[(Peer, Times)]) {
        for (index, load) in LOADS.into_iter().enumerate() {
            let (name, most) = (load.title(), MOST_TIMES_MAKE[index]);
            let lead_over = |times: &Times| times.milliseconds[index] / figures.ours.milliseconds[index];
            let lag = lead_over(&figures.make).recip();
            self.add(&name, format!("Within {most}× of make"), Some((format!("{lag:.2}× its time"), lag <= most)));

            let temporal = peers.iter().find(|(peer, _)| peer.name == TUNED_TEMPORAL);
            let lead = temporal.map(|(_, times)| (lead_over(times), times.tool.as_str()));
            self.add_lead(&name, LEAST_TIMES_TEMPORAL, "tuned Temporal", lead);

            let leads = peers.iter().map(|(_, times)| (lead_over(times), times.tool.as_str()));
            self.add_lead(&name, 1.0, "the fastest peer", leads.min_by(|a, b| a.0.total_cmp(&b.0)));
        }
        self.add_limit("Ready on an empty folder", figures.ready_milliseconds, MOST_READY_MILLISECONDS, "ms");
        self.add_limit("Idle after starting", figures.fresh_megabytes, MOST_IDLE_MEGABYTES, "MB");
        self.add_limit("Idle after the three loads", figures.megabytes_after_loads, MOST_IDLE_MEGABYTES, "MB");
    }

    pub fn add_data_jobs(&mut self, comparisons: &[Comparison]) {
        for (ours, theirs) in comparisons {
            let lead = theirs.as_ref().map(|(title, seconds)| (seconds / ours.seconds, title.as_str()));
            self.add_lead(ours.job.name(), LEAST_TIMES_DATA_TOOL, "the fastest peer", lead);
            self.add_limit(ours.job.name(), ours.peak_megabytes, MOST_DATA_MEGABYTES, "MB");
        }
    }

    pub fn add_data_jobs_at_ten_times(&mut self, figures: &[Figure]) {
        for figure in figures.iter().filter(|figure| figure.job != DataJob::Crawl) {
            let what = format!("{}, ten times the rows", figure.job.name());
            self.add_limit(&what, figure.peak_megabytes, MOST_DATA_MEGABYTES_AT_TEN_TIMES, "MB");
        }
    }

    pub fn print(&self) {
        println!("| Target | Measured | Goal | |\n| --- | --- | --- | --- |");
        for Target { what, goal, outcome } in &self.0 {
            let (measured, verdict) = match outcome {
                Some((measured, true)) => (measured.as_str(), "Met"),
                Some((measured, false)) => (measured.as_str(), "**Missed**"),
                None => ("", "Not measured"),
            };
            println!("| {what} | {measured} | {goal} | {verdict} |");
        }
        let met = self.0.iter().filter(|target| matches!(target.outcome, Some((_, true)))).count();
        println!("\n{met} of {} are met.", self.0.len());
    }

    /// `lead` is how many times as fast Jobgrid was, and as what.
    fn add_lead(&mut self, what: &str, least: f64, rival: &str, lead: Option<(f64, &str)>) {
        let outcome = lead.map(|(lead, tool)| (format!("{lead:.2}× as fast as {tool}"), lead > least));
        self.add(what, format!("Over {least}× as fast as {rival}"), outcome);
    }

    fn add_limit(&mut self, what: &str, measured: f64, most: f64, unit: &str) {
        self.add(what, format!("Under {most} {unit}"), Some((format!("{measured:.1} {unit}"), measured < most)));
    }

    fn add(&mut self, what: &str, goal: String, outcome: Option<(String, bool)>) {
        self.0.push(Target { what: what.to_owned(), goal, outcome });
    }
}
