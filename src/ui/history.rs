//! Undo and redo.

const MOST_STEPS: usize = 500;

/// The states that something has been in.
pub struct History<T> {
    states: Vec<T>,
    current: usize,
}

impl<T> Default for History<T> {
    fn default() -> Self {
        Self { states: Vec::new(), current: 0 }
    }
}

impl<T> History<T> {
    pub fn current(&self) -> Option<&T> {
        self.states.get(self.current)
    }

    /// Adds a step. That ends what could be redone.
    pub fn record(&mut self, state: T) {
        self.states.truncate(self.current + 1);
        self.states.push(state);
        self.states.drain(..self.states.len().saturating_sub(MOST_STEPS));
        self.current = self.states.len() - 1;
    }

    /// Replaces the current state.
    pub fn amend(&mut self, state: T) {
        self.states[self.current] = state;
    }

    pub fn states_mut(&mut self) -> &mut [T] {
        &mut self.states
    }

    pub fn can_step(&self, by: isize) -> bool {
        self.current.checked_add_signed(by).is_some_and(|index| index < self.states.len())
    }

    /// Goes back by -1 or forward by 1.
    pub fn step(&mut self, by: isize) -> Option<&T> {
        self.can_step(by).then(|| {
            self.current = self.current.wrapping_add_signed(by);
            &self.states[self.current]
        })
    }

    /// Forgets what could be redone, and the states that are not wanted.
    pub fn retain(&mut self, is_wanted: impl FnMut(&T) -> bool) {
        self.states.truncate(self.current + 1);
        self.states.retain(is_wanted);
        self.current = self.states.len().saturating_sub(1);
    }
}

#[test]
fn a_new_step_replaces_what_was_undone() {
    let mut history = History::default();
    [1, 2, 3].into_iter().for_each(|state| history.record(state));
    assert_eq!(history.step(-1), Some(&2));
    history.record(4);
    assert_eq!([1, -1, -1, -1, 1].map(|by| history.step(by).copied()), [None, Some(2), Some(1), None, Some(2)]);
}
