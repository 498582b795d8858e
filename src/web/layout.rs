//! Places the boxes in layers, dependents to the left of their grounds.

use std::collections::BTreeMap;

use petgraph::graph::DiGraph;
use petgraph::unionfind::UnionFind;
use rust_sugiyama::configure::{Config, RankingType};

pub const BOX: (i64, i64) = (220, 58);
const LAYER_GAP: i64 = 84;
const ROW_GAP: i64 = 16;
const GROUP_GAP: i64 = 48;
/// Untangling a group takes time that grows faster than the group, so one with more edges is only put in layers.
const MOST_EDGES_TO_UNTANGLE: usize = 60;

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
    let local = |node: usize| nodes.partition_point(|other| *other < node) as u32;
    let edges: Vec<(u32, u32)> = edges.iter().map(|(from, to)| (local(*from), local(*to))).collect();
    if edges.len() > MOST_EDGES_TO_UNTANGLE {
        let cells = layers(&edges).into_iter();
        return nodes.into_iter().zip(cells.map(|(column, row)| (column * step.0, row * step.1))).collect();
    }
    // The crate lays out from top to bottom, so its axes are ours turned.
    let vertices: Vec<(u32, (f64, f64))> =
        nodes.iter().map(|node| (local(*node), (step.1 as f64, step.0 as f64))).collect();
    let config = Config {
        vertex_spacing: 0.0,
        dummy_vertices: true,
        dummy_size: ROW_GAP as f64,
        ranking_type: RankingType::MinimizeEdgeLength,
        transpose: true,
        ..Config::default()
    };
    let layouts = rust_sugiyama::from_vertices_and_edges(&vertices, &edges, &config);
    layouts
        .into_iter()
        .flat_map(|(boxes, ..)| boxes)
        .map(|(node, (across, along))| (nodes[node], (along as i64, across as i64)))
        .collect()
}

/// The column and row of each box, in one pass: left of all that it points at, and as level with them as there is room.
fn layers(edges: &[(u32, u32)]) -> Vec<(i64, i64)> {
    let graph = DiGraph::<(), ()>::from_edges(edges);
    let (mut depths, mut layers) = (vec![0; graph.node_count()], Vec::<Vec<_>>::new());
    // Grounds come before what rests on them.
    for node in petgraph::algo::kosaraju_scc(&graph).into_iter().flatten() {
        let depth = graph.neighbors(node).map(|ground| depths[ground.index()] + 1).max().unwrap_or(0);
        depths[node.index()] = depth;
        layers.resize(layers.len().max(depth + 1), Vec::new());
        layers[depth].push(node);
    }
    let most_rows = (4 * graph.node_count()).isqrt();
    let (mut cells, mut column) = (vec![(0, 0); graph.node_count()], 0);
    for mut layer in layers {
        let level = |cells: &[(i64, i64)], node| {
            let (sum, count) = graph
                .neighbors(node)
                .fold((0, 0), |(sum, count), ground| (sum + cells[ground.index()].1, count + 1));
            sum / i64::max(count, 1)
        };
        layer.sort_by_cached_key(|node| level(&cells, *node));
        for boxes in layer.chunks(most_rows) {
            let mut row = 0;
            for (placed, node) in boxes.iter().enumerate() {
                let lowest = (most_rows - (boxes.len() - placed)) as i64;
                row = level(&cells, *node).clamp(row, lowest);
                cells[node.index()] = (column, row);
                row += 1;
            }
            column -= 1;
        }
    }
    cells
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use proptest::prelude::*;

    use super::*;

    #[test]
    fn in_a_dense_group_no_boxes_overlap_and_each_is_left_of_its_grounds() {
        let edges: Vec<(usize, usize)> = (1..300).flat_map(|node| [(node, 0), (node, node / 7)]).collect();
        let places: Vec<Place> = arrange(&[false; 300], &edges).0.into_iter().flatten().collect();
        assert_eq!(places.iter().collect::<HashSet<_>>().len(), 300);
        assert!(edges.iter().all(|(from, to)| places[*from].0 < places[*to].0));
    }

    proptest! {
        #![proptest_config(crate::util::property_tests::seeded(200))]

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
