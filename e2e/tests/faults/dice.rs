//! Random choices that a seed repeats.

pub struct Dice(pub u64);

impl Dice {
    /// With the seed of the other property tests.
    pub fn of_this_run() -> Self {
        Self(std::env::var("PROPTEST_RNG_SEED").map_or(1, |seed| seed.parse().expect("a seed is a number")))
    }

    /// Knuth's 64-bit linear congruential generator, whose high bits are the good ones.
    pub fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }

    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    /// Another, whose choices do not depend on how many this one makes from now on.
    pub fn split(&mut self) -> Self {
        Self(self.below(1 << 31) as u64)
    }
}
