//! What goes wrong around the host: each fault gives a clear message, loses nothing and spares other sessions.

mod bystander;
mod crashes;
mod dice;
mod files;
mod formats;
mod keys;
mod kills;
mod limits;
mod seeded;
mod storage;
mod surroundings;
