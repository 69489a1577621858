//! Goals from start to end: what proves one, what stops one, and what a script sees of it.

mod budgets;
mod cast;
mod checks;
mod judge;
mod models;
mod protection;
mod run;
