//! A linear axis with round ticks.

#[derive(Clone)]
pub struct Axis {
    pub title: &'static str,
    pub low: f64,
    pub high: f64,
    step: f64,
}

impl Axis {
    /// The shortest round range that holds the finite `values`.
    pub fn covering(title: &'static str, values: impl IntoIterator<Item = f64>) -> Self {
        let finite = values.into_iter().filter(|value| value.is_finite());
        let (low, high) = finite.fold((f64::MAX, f64::MIN), |(a, b), v| (a.min(v), b.max(v)));
        let (low, high) = if low > high { (0.0, 1.0) } else { (low, high) };
        let high = if high - low < 1e-9 { low + 1.0 } else { high };
        let rough = (high - low) / 6.0;
        let decade = 10f64.powf(rough.log10().floor());
        let factor = [1.0, 2.0, 5.0].into_iter().find(|factor| factor * decade >= rough);
        let step = decade * factor.unwrap_or(10.0);
        Self { title, low: (low / step).floor() * step, high: (high / step).ceil() * step, step }
    }

    pub fn from_zero(title: &'static str, values: impl IntoIterator<Item = f64>) -> Self {
        Self::covering(title, values.into_iter().chain([0.0]))
    }

    /// Ticks at whole numbers only.
    pub fn whole(self) -> Self {
        Self { step: self.step.max(1.0), high: self.high.ceil(), ..self }
    }

    /// How far along the axis `value` lies, from 0 to 1.
    pub fn fraction(&self, value: f64) -> f64 {
        ((value - self.low) / (self.high - self.low)).clamp(0.0, 1.0)
    }

    /// Between which shares of the way from one value to another that way is on the axis.
    pub fn within(&self, from: f64, to: f64) -> Option<(f64, f64)> {
        if from == to {
            return (self.low..=self.high).contains(&from).then_some((0.0, 1.0));
        }
        let [a, b] = [self.low, self.high].map(|end| (end - from) / (to - from));
        Some((a.min(b).max(0.0), a.max(b).min(1.0)))
    }

    pub fn ticks(&self) -> impl Iterator<Item = (f64, String)> + '_ {
        let decimals = (-self.step.log10().floor()).max(0.0) as usize;
        let (first, last) = ((self.low / self.step).round(), (self.high / self.step).round());
        (first as i64..=last as i64).map(move |index| {
            let value = index as f64 * self.step;
            (value, format!("{value:.decimals$}"))
        })
    }
}
