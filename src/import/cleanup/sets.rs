//! Union-find, in which the lowest member of a set is its root.

pub(super) struct Sets(Vec<u32>);

impl Sets {
    /// The numbers below `count`, each on its own.
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    pub fn join<const N: usize>(&mut self, members: [u32; N]) {
        let links = &mut self.0;
        let roots = members.map(|member| {
            let mut at = member as usize;
            while links[at] as usize != at {
                links[at] = links[links[at] as usize];
                at = links[at] as usize;
            }
            at
        });
        let lowest = roots.into_iter().fold(usize::MAX, usize::min) as u32;
        roots.into_iter().for_each(|root| links[root] = lowest);
    }

    /// Each member's set, and the number of sets.
    pub fn numbered(self) -> (Vec<u32>, usize) {
        let (mut links, mut count) = (self.0, 0);
        for member in 0..links.len() {
            let link = links[member] as usize;
            links[member] = if link == member { count } else { links[link] };
            count += u32::from(link == member);
        }
        (links, count as usize)
    }
}
