//! The mean and the standard deviation.

#[derive(Clone, Copy, Default)]
pub(super) struct Moments {
    count: f64,
    mean: f64,
    /// The sum of the squared distances from the mean.
    squares: f64,
}

impl Moments {
    /// Of values with their counts.
    pub fn of_floats(values: impl Iterator<Item = (f64, u64)> + Clone) -> Self {
        let count = values.clone().map(|(_, count)| count).sum::<u64>() as f64;
        let sum = |of: &dyn Fn(f64) -> f64| values.clone().map(|(value, count)| of(value) * count as f64).sum::<f64>();
        // Dividing first can't overflow, and a second pass makes up for its rounding.
        let rough = sum(&|value| value / count);
        let mean = rough + sum(&|value| value / count - rough / count);
        Self { count, mean, squares: sum(&|value| (value - mean).powi(2)) }
    }

    /// Of `digits / 10^scale`. Huge numbers that are close together keep their deviation.
    pub fn of_decimals(digits: &[(i64, u64)], scale: u8) -> Self {
        let (count, unit) = (digits.iter().map(|(_, count)| count).sum::<u64>(), 10_f64.powi(scale.into()));
        let sum: i128 = digits.iter().map(|&(digits, count)| i128::from(digits) * i128::from(count)).sum();
        let whole = (sum / i128::from(count.max(1))) as i64;
        let (count, rest) = (count as f64, (sum % i128::from(count.max(1))) as f64);
        let distance = |digits: i64| digits.checked_sub(whole).map_or(digits as f64 - whole as f64, |it| it as f64);
        let squares: f64 = digits.iter().map(|&(digits, n)| (distance(digits) - rest / count).powi(2) * n as f64).sum();
        Self { count, mean: sum as f64 / (count * unit), squares: squares / (unit * unit) }
    }

    pub fn merge(&mut self, other: Self) {
        let (count, distance) = (self.count + other.count, other.mean - self.mean);
        if self.count == 0.0 {
            *self = other;
        } else if other.count > 0.0 {
            self.squares += other.squares + distance * distance * self.count * other.count / count;
            self.mean += distance * (other.count / count);
            self.count = count;
        }
    }

    pub fn mean(self) -> Option<f64> {
        Some(self.mean).filter(|mean| self.count > 0.0 && mean.is_finite())
    }

    /// Of the sample.
    pub fn deviation(self) -> Option<f64> {
        Some((self.squares / (self.count - 1.0)).sqrt()).filter(|deviation| self.count > 1.0 && deviation.is_finite())
    }
}
