/// The standard errors on each side of a 95% interval.
const Z_95: f64 = 1.959_963_984_540_054;

/// A mean over episodes, and how sure it is.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Estimate {
    count: f64,
    sum: f64,

    squared_deviations: f64,
}

impl Estimate {
    /// Adds one episode's value, by Welford's method.
    pub fn add(&mut self, value: f64) {
        let deviation = value - self.mean();
        self.count += 1.0;
        self.sum += value;
        self.squared_deviations += deviation * (value - self.mean());
    }

    /// The mean, which is 0 for no values. It comes from the sum, so that 990 of 1,000 is exactly 0.99.
    pub fn mean(&self) -> f64 {
        self.sum / self.count.max(1.0)
    }

    /// The standard error of the mean, which is 0 for fewer than two values.
    pub fn standard_error(&self) -> f64 {
        if self.count < 2.0 {
            0.0
        } else {
            (self.squared_deviations / (self.count - 1.0) / self.count).sqrt()
        }
    }

    /// The normal 95% interval of the mean.
    pub fn interval(&self) -> [f64; 2] {
        [-Z_95, Z_95].map(|z| self.mean() + z * self.standard_error())
    }

    /// The same, for a mean of shares: cut off at 0 and 1.
    pub(crate) fn clamped_interval(&self) -> [f64; 2] {
        self.interval().map(|bound| bound.clamp(0.0, 1.0))
    }

    /// Wilson's 95% interval, for values that are all 0 or 1. It has a width even when all are alike.
    pub(crate) fn share_interval(&self) -> [f64; 2] {
        let prior = Z_95 * Z_95 / self.count;
        let spread = (prior * self.mean() * (1.0 - self.mean()) + prior * prior / 4.0).sqrt();
        [-spread, spread].map(|spread| ((self.mean() + prior / 2.0 + spread) / (1.0 + prior)).clamp(0.0, 1.0))
    }
}

impl FromIterator<f64> for Estimate {
    fn from_iter<I: IntoIterator<Item = f64>>(values: I) -> Self {
        let mut estimate = Self::default();
        values.into_iter().for_each(|value| estimate.add(value));
        estimate
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn intervals_match_worked_examples() {
        let values: Estimate = [2.0, 4.0, 4.0, 4.0, 5.0, 5.0, 7.0, 9.0].into_iter().collect();
        assert!((values.standard_error() - (32.0_f64 / 7.0 / 8.0).sqrt()).abs() < 1e-12);
        assert!((values.interval()[1] - 6.4816).abs() < 1e-4);
        let all_solved: Estimate = [1.0; 100].into_iter().collect();
        let [low, high] = all_solved.share_interval();
        assert!((low - 0.9630).abs() < 1e-4 && high > 0.999_999);
    }
}
