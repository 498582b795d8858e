//! Places the boxes in layers, dependents to the left of their grounds.

use std::collections::BTreeMap;

use petgraph::unionfind::UnionFind;
use rust_sugiyama::configure::{Config, RankingType};

pub const BOX: (i64, i64) = (220, 58);
const LAYER_GAP: i64 = 84;
const ROW_GAP: i64 = 16;
const GROUP_GAP: i64 = 48;
/// The layered layout is superlinear and recursive, so a larger group is only set out in a grid.
const LARGEST_LAYERED: usize = 1500;

type Place = (i64, i64);

/// The top left corner of each box that has an edge, and the size of the whole. Groups with an urgent box come first.
pub fn arrange(is_urgent: &[bool], edges: &[(usize, usize)]) -> (Vec<Option<Place>>, Place) {
    let mut joined = UnionFind::new(is_urgent.len());
    for (from, to) in edges {
        joined.union(*from, *to);
    }
    let mut groups: BTreeMap<usize, Vec<(usize, usize)>> = BTreeMap::new();
    edges
        .iter()
        .filter(|(from, to)| from != to)
        .for_each(|edge| groups.entry(joined.find(edge.0)).or_default().push(*edge));
    let mut groups: Vec<(Vec<(usize, Place)>, Place)> =
        groups.into_values().map(|edges| with_size(group(edges))).collect();
    groups.sort_by_key(|(boxes, size)| {
        (!boxes.iter().any(|(node, _)| is_urgent[*node]), std::cmp::Reverse(size.0))
    });

    // Columns of about one height, so that the whole has the shape of a screen.
    let area: i64 = groups.iter().map(|(_, size)| (size.0 + GROUP_GAP) * (size.1 + GROUP_GAP)).sum();
    let height = (area * 3 / 4).isqrt().max(8 * BOX.1);
    let (mut places, mut whole, mut corner) = (vec![None; is_urgent.len()], (0, 0), (0, 0));
    for (boxes, size) in groups {
        if corner.1 > 0 && corner.1 + size.1 > height {
            corner = (whole.0 + GROUP_GAP, 0);
        }
        boxes.into_iter().for_each(|(node, (x, y))| places[node] = Some((corner.0 + x, corner.1 + y)));
        whole = (whole.0.max(corner.0 + size.0), whole.1.max(corner.1 + size.1));
        corner.1 += size.1 + GROUP_GAP / 2;
    }
    (places, whole)
}

fn with_size(mut boxes: Vec<(usize, Place)>) -> (Vec<(usize, Place)>, Place) {
    let least =
        boxes.iter().fold((i64::MAX, i64::MAX), |least, (_, at)| (least.0.min(at.0), least.1.min(at.1)));
    boxes.iter_mut().for_each(|(_, at)| *at = (at.0 - least.0, at.1 - least.1));
    let size =
        boxes.iter().fold((0, 0), |size, (_, at)| (size.0.max(at.0 + BOX.0), size.1.max(at.1 + BOX.1)));
    (boxes, size)
}

fn group(mut edges: Vec<(usize, usize)>) -> Vec<(usize, Place)> {
    let undirected = |edge: &(usize, usize)| (edge.0.min(edge.1), edge.0.max(edge.1));
    edges.sort_by_key(undirected);
    edges.dedup_by_key(|edge| undirected(edge));
    let mut nodes: Vec<usize> = edges.iter().flat_map(|(from, to)| [*from, *to]).collect();
    nodes.sort_unstable();
    nodes.dedup();
    let step = (BOX.0 + LAYER_GAP, BOX.1 + ROW_GAP);
    if nodes.len() > LARGEST_LAYERED {
        let rows = (4 * nodes.len() as i64).isqrt();
        return (0..)
            .zip(nodes)
            .map(|(position, node)| (node, (position / rows * step.0, position % rows * step.1)))
            .collect();
    }

    // The crate lays out from top to bottom, so its axes are ours turned.
    let local = |node: usize| nodes.partition_point(|other| *other < node) as u32;
    let vertices: Vec<(u32, (f64, f64))> =
        nodes.iter().map(|node| (local(*node), (step.1 as f64, step.0 as f64))).collect();
    let edges: Vec<(u32, u32)> = edges.iter().map(|(from, to)| (local(*from), local(*to))).collect();
    let is_small = nodes.len() <= 100;
    let ranking_type = if is_small { RankingType::MinimizeEdgeLength } else { RankingType::Down };
    let config = Config {
        vertex_spacing: 0.0,
        dummy_vertices: is_small,
        dummy_size: ROW_GAP as f64,
        ranking_type,
        transpose: is_small,
        ..Config::default()
    };
    let layouts = rust_sugiyama::from_vertices_and_edges(&vertices, &edges, &config);
    layouts
        .into_iter()
        .flat_map(|(boxes, ..)| boxes)
        .map(|(node, (across, along))| (nodes[node], (along as i64, across as i64)))
        .collect()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::graph::tests::seeded(200))]

        #[test]
        fn every_linked_box_has_a_place_of_its_own(edges in prop::collection::vec((0..14_usize, 0..14_usize), 0..24)) {
            let (places, _) = arrange(&[false; 14], &edges);
            for (from, to) in edges.into_iter().filter(|(from, to)| from != to) {
                prop_assert!(places[from].is_some() && places[to].is_some());
            }
            let places: Vec<Place> = places.into_iter().flatten().collect();
            for (index, a) in places.iter().enumerate() {
                prop_assert!(places[..index].iter().all(|b| (a.0 - b.0).abs() >= BOX.0 || (a.1 - b.1).abs() >= BOX.1));
            }
        }
    }
}
