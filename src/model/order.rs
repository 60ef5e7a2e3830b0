//! The order in which nodes can be posed.

use super::{ConstraintKind, Model};

impl Model {
    /// For each node, a number above those of all that it waits for: its parent, its spring's centre and
    /// colliders, and the source of its constraint. `None` where it waits on a circle.
    pub(crate) fn node_levels(&self) -> Vec<Option<u32>> {
        let is_turned = self.among(self.driven_nodes());
        // Copying a rotation that only the clip sets needs no wait, so a bone may follow its own child.
        let waiting = self
            .constraints
            .iter()
            .filter(|constraint| matches!(constraint.kind, ConstraintKind::Aim(_)) || is_turned[constraint.source]);
        let surroundings = self.springs.iter().flat_map(|spring| {
            let around = spring.colliders.iter().map(|&collider| self.colliders[collider].node).chain(spring.center);
            around.flat_map(|other| spring.joints.iter().map(move |joint| (joint.node, other)))
        });
        let mut dependents = vec![Vec::new(); self.nodes.len()];
        let mut waits = vec![0_usize; self.nodes.len()];
        for (node, needed) in
            self.links().chain(waiting.map(|constraint| (constraint.node, constraint.source))).chain(surroundings)
        {
            dependents[needed].push(node);
            waits[node] += 1;
        }

        let mut levels = vec![0; self.nodes.len()];
        let mut ready: Vec<usize> = (0..levels.len()).filter(|&node| waits[node] == 0).collect();
        while let Some(done) = ready.pop() {
            for &node in &dependents[done] {
                levels[node] = levels[node].max(levels[done] + 1);
                waits[node] -= 1;
                ready.extend((waits[node] == 0).then_some(node));
            }
        }
        levels.into_iter().zip(waits).map(|(level, waits)| (waits == 0).then_some(level)).collect()
    }

    /// For each constraint, whether it waits on a circle.
    pub(crate) fn circular_constraints(&self) -> Vec<bool> {
        let levels = if self.constraints.is_empty() { Vec::new() } else { self.node_levels() };
        self.constraints.iter().map(|constraint| levels[constraint.node].is_none()).collect()
    }
}
