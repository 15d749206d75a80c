//! Fitting a plane between two sets of steps, by logistic regression that then drops its least useful terms.

use multiversion::multiversion;

/// The steps that a fit reads.
pub(super) const POINTS: usize = 512;
/// Keeps the weights finite where the two sets can be parted cleanly.
const RIDGE: f64 = 0.003;
/// Newton steps with all features, and then with those kept.
const WIDE_STEPS: usize = 5;
const NARROW_STEPS: usize = 6;
/// A point that the plane gives less than about this chance is taken for another rule's business.
const OUTLIER_CHANCE: f32 = 0.1;

pub(super) type Column = [f32; POINTS];

/// A weighted sum of columns that is positive on one side.
pub(super) struct Plane<'a> {
    /// The index, values and weight of each column. The first is the constant.
    terms: Vec<(usize, &'a Column, f64)>,
    /// 1 for each point that should be on the positive side, and 0 for the others.
    sides: &'a Column,
    /// The inverse of the loss's curvature at the last step.
    covariance: Vec<Vec<f64>>,
}

impl<'a> Plane<'a> {
    /// Fits at most `count` of the columns, which should have about unit spread.
    pub fn fit(columns: &'a [Column], sides: &'a Column, count: usize) -> Option<Self> {
        let terms = [&[1.0; POINTS]].into_iter().chain(columns).enumerate();
        let terms = terms.map(|(place, column)| (place, column, 0.0)).collect();
        let mut plane = Self { terms, sides, covariance: Vec::new() };
        (0..WIDE_STEPS).try_for_each(|_| plane.improve(0.0))?;
        while plane.terms.len() > count + 1 {
            plane.drop_weakest()?;
        }
        plane.terms.iter_mut().for_each(|(.., weight)| *weight *= 0.3);
        (0..NARROW_STEPS).try_for_each(|step| plane.improve(if step < 2 { 0.0 } else { OUTLIER_CHANCE }))?;
        Some(plane)
    }

    /// Each kept column's index and weight.
    pub fn weights(&self) -> impl Iterator<Item = (usize, f64)> {
        self.terms[1..].iter().map(|&(place, _, weight)| (place - 1, weight))
    }

    pub fn constant(&self) -> f64 {
        self.terms[0].2
    }

    /// One step of Newton's method.
    fn improve(&mut self, outlier_chance: f32) -> Option<()> {
        let (slopes, mut curvature) = derivatives(&self.terms, self.sides, outlier_chance);
        curvature.iter_mut().enumerate().for_each(|(place, row)| row[place] += RIDGE);
        self.covariance = inverse(curvature)?;
        let slopes = self.terms.iter().zip(slopes).map(|((.., weight), slope)| slope - RIDGE * weight);
        let slopes: Vec<f64> = slopes.collect();
        for ((.., weight), row) in self.terms.iter_mut().zip(&self.covariance) {
            *weight += row.iter().zip(&slopes).map(|(entry, slope)| entry * slope).sum::<f64>();
        }
        Some(())
    }

    /// Removes the term that the others can best make up for, and lets them.
    fn drop_weakest(&mut self) -> Option<()> {
        let worth = |place: usize| self.terms[place].2.powi(2) / self.covariance[place][place];
        let weakest = (1..self.terms.len()).min_by(|&a, &b| worth(a).total_cmp(&worth(b)))?;
        let ((.., dropped), mut pivot) = (self.terms.remove(weakest), self.covariance.remove(weakest));
        let variance = pivot.remove(weakest);
        for ((.., weight), row) in self.terms.iter_mut().zip(&mut self.covariance) {
            let share = row.remove(weakest) / variance;
            *weight -= share * dropped;
            row.iter_mut().zip(&pivot).for_each(|(entry, other)| *entry -= share * other);
        }
        Some(())
    }
}

/// The slope of the likelihood along each weight, and its curvature.
#[multiversion(targets("x86_64+avx512f", "x86_64+avx2"))]
fn derivatives(
    terms: &[(usize, &Column, f64)],
    sides: &Column,
    outlier_chance: f32,
) -> (Vec<f64>, Vec<Vec<f64>>) {
    let mut margins = [0.0; POINTS];
    for &(_, column, weight) in terms {
        margins.iter_mut().zip(column).for_each(|(margin, value)| *margin += weight as f32 * value);
    }
    let (mut errors, mut doubts) = ([0.0; POINTS], [0.0; POINTS]);
    for point in 0..POINTS {
        let chance = logistic(margins[point]);
        let own_chance = 1.0 - (sides[point] - chance).abs();
        let trust = own_chance / (own_chance + outlier_chance);
        (errors[point], doubts[point]) = (trust * (sides[point] - chance), trust * chance * (1.0 - chance));
    }
    let (mut slopes, mut curvature) = (Vec::new(), vec![vec![0.0; terms.len()]; terms.len()]);
    for (row, (_, column, _)) in terms.iter().enumerate() {
        slopes.push(dot(column, &errors));
        let mut weighted = doubts;
        weighted.iter_mut().zip(*column).for_each(|(doubt, value)| *doubt *= value);
        for (place, (_, other, _)) in terms.iter().enumerate().take(row + 1) {
            let entry = dot(&weighted, other);
            (curvature[row][place], curvature[place][row]) = (entry, entry);
        }
    }
    (slopes, curvature)
}

/// Close to the logistic function, and made of plain arithmetic, so that it is the same on every machine.
#[inline(always)]
fn logistic(margin: f32) -> f32 {
    let mut odds = 1.0 + margin.clamp(-12.0, 12.0) / 64.0;
    for _ in 0..6 {
        odds *= odds;
    }
    odds / (1.0 + odds)
}

#[inline(always)]
fn dot(first: &Column, second: &Column) -> f64 {
    let mut sums = [0.0; 32];
    for (first, second) in first.as_chunks::<32>().0.iter().zip(second.as_chunks::<32>().0) {
        (0..32).for_each(|lane| sums[lane] += first[lane] * second[lane]);
    }
    sums.iter().sum::<f32>().into()
}

/// The inverse of a positive definite matrix, by Gauss and Jordan's elimination in place.
fn inverse(mut matrix: Vec<Vec<f64>>) -> Option<Vec<Vec<f64>>> {
    for place in 0..matrix.len() {
        let mut pivot = std::mem::take(&mut matrix[place]);
        let scale = Some(std::mem::replace(&mut pivot[place], 1.0)).filter(|&scale| scale > 0.0)?;
        pivot.iter_mut().for_each(|entry| *entry /= scale);
        for row in matrix.iter_mut().filter(|row| !row.is_empty()) {
            let share = std::mem::take(&mut row[place]);
            row.iter_mut().zip(&pivot).for_each(|(entry, other)| *entry -= share * other);
        }
        matrix[place] = pivot;
    }
    Some(matrix)
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::seeds::{Purpose, generator};

    #[test]
    fn a_plane_is_found_among_idle_features_and_wrong_labels() {
        let mut rng = generator(Purpose::Search, 0);
        let columns: [Column; 6] = [(); 6].map(|()| std::array::from_fn(|_| rng.random_range(-2.0..2.0)));
        let is_above = |point: usize| columns[1][point] - 0.5 * columns[4][point] > 0.3;
        let sides = std::array::from_fn(|point| f32::from(is_above(point) != (point % 32 == 0)));
        let plane = Plane::fit(&columns, &sides, 2).unwrap();
        let [(1, first), (4, second)] = plane.weights().collect::<Vec<_>>()[..] else {
            panic!("other terms")
        };
        assert!((second / first + 0.5).abs() < 0.04 && (plane.constant() / first + 0.3).abs() < 0.04);
    }
}
