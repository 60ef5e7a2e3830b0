//! Undo and redo.

const MOST_STEPS: usize = 500;

/// The states that something has been in.
pub struct History<T> {
    states: Vec<T>,
    current: usize,
}

impl<T: PartialEq> History<T> {
    pub fn new(first: T) -> Self {
        Self { states: vec![first], current: 0 }
    }

    /// Adds a step, if `state` is new. That ends what could be redone.
    pub fn record(&mut self, state: T) {
        if state != self.states[self.current] {
            self.states.truncate(self.current + 1);
            self.states.push(state);
            self.states.drain(..self.states.len().saturating_sub(MOST_STEPS));
            self.current = self.states.len() - 1;
        }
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

    /// Changes every state.
    pub fn rewrite(&mut self, change: impl FnMut(&mut T)) {
        self.states.iter_mut().for_each(change);
    }
}

#[test]
fn a_new_step_replaces_what_was_undone() {
    let mut history = History::new(1);
    [1, 2, 2, 3].into_iter().for_each(|state| history.record(state));
    assert_eq!(history.step(-1), Some(&2));
    history.record(4);
    assert_eq!([1, -1, -1, -1, 1].map(|by| history.step(by).copied()), [None, Some(2), Some(1), None, Some(2)]);
}
