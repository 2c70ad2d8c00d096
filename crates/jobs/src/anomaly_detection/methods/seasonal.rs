//! The default method. Forecasts with and without seasons compete, and the one that has lately been best judges the
//! next point.

use std::collections::VecDeque;

use super::{
    DAY, LEAST_HISTORY, Sample, Verdict,
    forecast::{Forecaster, Forecasts, SEASONS, earlier},
    gauge::{Gauge, LEAST_VALUES},
    rounding,
};

/// How many points make a stretch, in which errors add up that are each too small to notice.
const STRETCH: usize = 12;

/// How one forecast has fared.
struct Model {
    forecasts: usize,
    /// Its recent mean error, and that of the plainest forecast on the same points.
    error: f64,
    plain_error: f64,
    stretch: VecDeque<f64>,
    /// Of one error, of a stretch's mean error, and of the mean size of its errors.
    gauges: [Gauge; 3],
}

/// A model's verdict, and its past error as a share of the plainest forecast's.
struct Opinion {
    verdict: Verdict,
    error: f64,
}

pub(super) fn judge(samples: &[Sample]) -> impl Iterator<Item = Option<Verdict>> {
    let (mut forecaster, mut level) = (Forecaster::default(), Gauge::new(1));
    let [mut usual_models, mut current_models] = [(); 2].map(|()| [(); 3].map(|()| Model::new()));
    samples.iter().enumerate().map(move |(index, &sample)| {
        let (before, value) = (&samples[..index], sample.value);
        let step = sample.at - before.last()?.at;
        let [usual, current] = forecaster.next(before, sample);
        let usual_value = usual[0]?;
        let plain_error = (value - usual_value).abs();
        let best = |models: &mut [Model; 3], forecasts: Forecasts| {
            let models = models.iter_mut().zip(forecasts);
            let opinions = models.filter_map(|(model, expected)| model.next(value, expected?, plain_error, step));
            // A simpler forecast stays unless it is clearly beaten.
            opinions.reduce(|simpler, other| if other.error < 0.9 * simpler.error { other } else { simpler })
        };
        let (usual, current) = (best(&mut usual_models, usual), best(&mut current_models, current));
        // A series can also creep, as forecast, to where it has never been.
        let is_peak = level.is_peak(value);
        let strangeness = level.next(value, step, rounding(value, usual_value));

        // A forecast that follows the series also follows it into trouble, so it must be far better to count.
        let usual = usual.filter(|_| index >= LEAST_HISTORY)?;
        let Verdict { expected, excess } = current.filter(|it| it.error < usual.error / 2.0).unwrap_or(usual).verdict;
        let excess = if is_peak { excess.max(strangeness) } else { excess };
        let is_excused = excess > 1.0 && repeats_new_season(before, sample, expected);
        Some(Verdict { expected, excess: if is_excused { 0.0 } else { excess } })
    })
}

/// A season's forecast has proved itself only in the third round. Until then a weekend is excused by the last.
fn repeats_new_season(before: &[Sample], sample: Sample, expected: f64) -> bool {
    let is_new = |season: &i64| sample.at - before[0].at < 3 * season;
    let mut a_season_ago = SEASONS.into_iter().filter(is_new).filter_map(|season| earlier(before, sample.at, season));
    a_season_ago.any(|then| (sample.value - before[then].value).abs() < (sample.value - expected).abs() / 2.0)
}

impl Model {
    fn new() -> Self {
        let gauges = [1, STRETCH, STRETCH].map(Gauge::new);
        Self { forecasts: 0, error: 0.0, plain_error: 0.0, stretch: VecDeque::new(), gauges }
    }

    fn next(&mut self, value: f64, expected: f64, plain_error: f64, step: i64) -> Option<Opinion> {
        let (error, noise) = (value - expected, rounding(value, expected));
        let standing = (self.forecasts >= LEAST_VALUES).then(|| (self.error + noise) / (self.plain_error + noise));
        self.forecasts += 1;
        // Over about two weeks, or 28 points if those take longer.
        let weight = (step as f64 / (14 * DAY) as f64).min(1.0 / 28.0).max((self.forecasts as f64).recip());
        self.error += weight * (error.abs() - self.error);
        self.plain_error += weight * (plain_error - self.plain_error);

        let [single, bias, unrest] = &mut self.gauges;
        // One spike must not make a whole stretch look bad.
        self.stretch.push_back(single.tame(error));
        self.stretch.drain(..self.stretch.len().saturating_sub(STRETCH));
        let mean = |of: fn(f64) -> f64| self.stretch.iter().copied().map(of).sum::<f64>() / STRETCH as f64;
        let measures = [(single, error), (bias, mean(|error| error)), (unrest, mean(f64::abs))];
        let excess = measures.into_iter().map(|(gauge, measure)| gauge.next(measure, step, noise)).fold(0.0, f64::max);
        standing.map(|error| Opinion { verdict: Verdict { expected, excess }, error })
    }
}
