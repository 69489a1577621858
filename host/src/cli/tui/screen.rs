//! The terminal, taken over for as long as a [`Screen`] lives.

use std::{
    env,
    io::{self, BufWriter, Stdout, stdout},
    mem::ManuallyDrop,
};

use crossterm::{
    cursor::Show,
    event::{
        DisableBracketedPaste, DisableMouseCapture, EnableBracketedPaste, EnableMouseCapture,
        KeyboardEnhancementFlags, PopKeyboardEnhancementFlags, PushKeyboardEnhancementFlags,
    },
    execute, queue,
    terminal::{
        BeginSynchronizedUpdate, EndSynchronizedUpdate, EnterAlternateScreen, LeaveAlternateScreen,
        disable_raw_mode, enable_raw_mode,
    },
};
use ratatui::{Frame, Terminal, backend::CrosstermBackend, style::Color};

const FRAME_BYTES: usize = 64 * 1024;

pub(super) struct Screen {
    /// Its own drop prints to stderr when the terminal has gone, and that panics.
    terminal: ManuallyDrop<Terminal<CrosstermBackend<BufWriter<Stdout>>>>,
    colored: bool,
}

impl Screen {
    pub fn enter() -> io::Result<Self> {
        let terminal = Terminal::new(CrosstermBackend::new(BufWriter::with_capacity(FRAME_BYTES, stdout())))?;
        let colored = env::var_os("NO_COLOR").is_none_or(|value| value.is_empty());
        let screen = Self { terminal: ManuallyDrop::new(terminal), colored };
        enable_raw_mode()?;
        // Where the terminal knows the last of these, Shift+Enter and Ctrl+Enter differ from Enter.
        let distinct_keys = PushKeyboardEnhancementFlags(KeyboardEnhancementFlags::DISAMBIGUATE_ESCAPE_CODES);
        execute!(stdout(), EnterAlternateScreen, EnableBracketedPaste, EnableMouseCapture, distinct_keys)?;
        Ok(screen)
    }

    /// `afresh` also repaints what has not changed.
    pub fn draw(&mut self, afresh: bool, view: impl FnOnce(&mut Frame)) -> io::Result<()> {
        queue!(self.terminal.backend_mut(), BeginSynchronizedUpdate)?;
        if afresh {
            let area = self.terminal.size()?.into();
            self.terminal.resize(area)?;
        }
        self.terminal.draw(|frame| {
            view(frame);
            if !self.colored {
                frame
                    .buffer_mut()
                    .content
                    .iter_mut()
                    .for_each(|cell| (cell.fg, cell.bg) = (Color::Reset, Color::Reset));
            }
        })?;
        execute!(self.terminal.backend_mut(), EndSynchronizedUpdate)
    }
}

impl Drop for Screen {
    fn drop(&mut self) {
        let (keys, paste) = (PopKeyboardEnhancementFlags, DisableBracketedPaste);
        let _ = execute!(
            stdout(),
            EndSynchronizedUpdate,
            keys,
            DisableMouseCapture,
            paste,
            LeaveAlternateScreen,
            Show
        );
        let _ = disable_raw_mode();
    }
}
