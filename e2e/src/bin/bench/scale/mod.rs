//! How time and memory grow: each input at a tenth of its size, and then whole.

mod clients;
mod features;
mod trial;

use self::trial::Figure;
use crate::{duration, heading, inputs, row};

#[derive(Clone, Copy)]
enum Input {
    Turns,
    Events,
    Sessions,
    Goals,
    Files,
    Output,
    Diff,
    Deltas,
    Streams,
    Extensions,
    Image,
    McpCall,
}

const INPUTS: [(Input, usize, &str); 12] = [
    (Input::Turns, 5000, "turns"),
    (Input::Events, 1_000_000, "events"),
    (Input::Sessions, 10_000, "sessions"),
    (Input::Goals, 10_000, "goals"),
    (Input::Files, 50_000, "files"),
    (Input::Output, 10_000_000, "bytes of tool output"),
    (Input::Diff, 5000, "lines of diff"),
    (Input::Deltas, 20_000, "deltas"),
    (Input::Streams, 100, "streams to 10 clients"),
    (Input::Extensions, 100, "skills, and as many commands"),
    (Input::Image, 3_000_000, "bytes of image"),
    (Input::McpCall, 100_000, "bytes to an MCP tool and back"),
];

pub async fn measure(shrink: usize, wanted: &str) {
    heading(&["Input", "Feature", "Through", "A tenth", "Whole", "Growth in time"]);
    for (input, size, unit) in INPUTS.into_iter().filter(|(.., unit)| unit.contains(wanted)) {
        let size = size / shrink;
        let (tenths, wholes) = (input.figures(size / 10).await, input.figures(size).await);
        let mut name = format!("{size} {unit}");
        for (tenth, whole) in tenths.iter().zip(&wholes) {
            let shown = |it: &Figure| match it.peak {
                0.0 => duration(it.millis),
                peak => format!("{}, {peak:.0} MiB", duration(it.millis)),
            };
            let Figure { feature, through, .. } = whole;
            let growth = whole.millis / tenth.millis;
            let cells = format!("{feature} | {through} | {} | {} | {growth:.1}", shown(tenth), shown(whole));
            row(&std::mem::take(&mut name), cells);
        }
    }
}

impl Input {
    async fn figures(self, size: usize) -> Vec<Figure> {
        let mut trial = trial::Trial::start().await;
        match self {
            Self::Turns => {
                trial.session = inputs::turns(&mut trial.host, size).await;
                features::of_long_session(&mut trial).await;
            }
            Self::Events => {
                trial.session = inputs::events(&mut trial.host, size).await;
                features::of_long_session(&mut trial).await;
            }
            Self::Sessions => features::of_many_sessions(&mut trial, size).await,
            Self::Goals => features::of_many_goals(&mut trial, size).await,
            Self::Files => features::of_workspace(&mut trial, size).await,
            Self::Output => features::of_turn(&mut trial, "Run the command", &format!("Print {size}")).await,
            Self::Diff => features::of_diff(&mut trial, size).await,
            Self::Deltas => features::of_turn(&mut trial, "Stream them", &format!("Stream {size}")).await,
            Self::Streams => features::of_streams(&mut trial, size).await,
            Self::Extensions => features::of_extensions(&mut trial, size).await,
            Self::Image => features::of_image(&mut trial, size).await,
            Self::McpCall => features::of_mcp_call(&mut trial, size).await,
        }
        trial.figures
    }
}
