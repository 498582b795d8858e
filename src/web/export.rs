//! The picture as Mermaid, DOT, SVG or one HTML file. The repository's text is never markup in any.

use std::fmt::Write;

use super::View;
use super::layout::BOX;
use super::picture::{Node, Picture, State};
use crate::model::Relation;
use crate::report::markdown::mermaid_label;
use crate::report::terminal::safe;
use crate::util::text::clip;

const MARGIN: i64 = 20;

impl State {
    /// Its name, fill and stroke.
    fn look(self) -> (&'static str, &'static str, &'static str) {
        match self {
            Self::Valid => ("valid", "#e6f6ea", "#1a7f37"),
            Self::Stale => ("stale", "#ffebe9", "#cf222e"),
            Self::Retired => ("retired", "#eff1f3", "#656d76"),
            Self::Proposed => ("proposed", "#fff8c5", "#9a6700"),
        }
    }
}

fn title(node: &Node) -> &str {
    node.status.title.as_ref().or(node.status.reason.as_ref()).map_or("", String::as_str)
}

pub fn mermaid(picture: &Picture) -> String {
    let mut text = "flowchart LR\n".to_owned();
    for (index, node) in picture.nodes.iter().enumerate() {
        let _ = writeln!(
            text,
            "  n{index}[\"{} - {}<br>{}\"]:::{}",
            mermaid_label(&node.status.id),
            node.label,
            mermaid_label(title(node)),
            node.state.look().0
        );
    }
    for (from, relation, to) in &picture.edges {
        let _ = writeln!(
            text,
            "  n{from} {}|{}| n{to}",
            if *relation == Relation::Supersedes { "-.->" } else { "-->" },
            relation.name()
        );
    }
    for (name, fill, stroke) in [State::Valid, State::Stale, State::Retired, State::Proposed].map(State::look)
    {
        let _ = writeln!(text, "  classDef {name} fill:{fill},stroke:{stroke},color:#1f2328");
    }
    text
}

pub fn dot(picture: &Picture) -> String {
    let quoted = |text: &str| {
        safe(&clip(text, 60))
            .replace('\\', "\\\\")
            .replace('"', "\\\"")
            .replace('&', "&amp;")
            .replace('#', "&#35;")
    };
    let mut text = "digraph decisions {\n  rankdir=LR\n  node [shape=box, style=\"rounded,filled\", fontname=\"sans-serif\"]\n".to_owned();
    for (index, node) in picture.nodes.iter().enumerate() {
        let (_, fill, stroke) = node.state.look();
        let _ = writeln!(
            text,
            "  n{index} [label=\"{} ({})\\n{}\", fillcolor=\"{fill}\", color=\"{stroke}\"]",
            quoted(&node.status.id),
            node.label,
            quoted(title(node))
        );
    }
    for (from, relation, to) in &picture.edges {
        let _ = writeln!(
            text,
            "  n{from} -> n{to} [label=\"{}\", style={}]",
            relation.name(),
            if *relation == Relation::Supersedes { "dashed" } else { "solid" }
        );
    }
    text + "}\n"
}

/// Records with no links stand in rows below the others.
pub fn svg(picture: &Picture) -> String {
    let xml = |text: &str, limit| {
        safe(&clip(text, limit))
            .chars()
            .filter(|c| !['\u{FFFE}', '\u{FFFF}'].contains(c))
            .map(|c| if "<>&\"'#".contains(c) { format!("&#{};", u32::from(c)) } else { c.to_string() })
            .collect::<String>()
    };
    let step = (BOX.0 + MARGIN, BOX.1 + MARGIN);
    let columns = (picture.size.0 / step.0).max(4);
    let mut unlinked = (0..).map(|position| {
        (position % columns * step.0, picture.size.1 + 2 * MARGIN + position / columns * step.1)
    });
    let places: Vec<(i64, i64)> =
        picture.nodes.iter().map(|node| node.at.or_else(|| unlinked.next()).unwrap_or_default()).collect();
    let (width, height) =
        places.iter().fold((0, 0), |size, at| (size.0.max(at.0 + BOX.0), size.1.max(at.1 + BOX.1)));
    let (width, height) = (width + 2 * MARGIN, height + 2 * MARGIN);

    let mut text = format!(
        "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"-{MARGIN} -{MARGIN} {width} {height}\" width=\"{width}\" height=\"{height}\" font-family=\"sans-serif\" font-size=\"12\">\n\
         <title>{}</title>\n<rect x=\"-{MARGIN}\" y=\"-{MARGIN}\" width=\"{width}\" height=\"{height}\" fill=\"#fff\"/>\n\
         <marker id=\"tip\" viewBox=\"0 0 8 8\" refX=\"8\" refY=\"4\" markerWidth=\"8\" markerHeight=\"8\" orient=\"auto\"><path d=\"M0 0L8 4L0 8z\" fill=\"#656d76\"/></marker>\n",
        xml(&picture.summary, 200),
    );
    for (from, relation, to) in &picture.edges {
        let ((x1, y1), (x2, y2)) = (
            (places[*from].0 + BOX.0, places[*from].1 + BOX.1 / 2),
            (places[*to].0, places[*to].1 + BOX.1 / 2),
        );
        let dashes = if *relation == Relation::Supersedes { "6 4" } else { "none" };
        let _ = writeln!(
            text,
            "<path d=\"M{x1} {y1}C{} {y1} {} {y2} {x2} {y2}\" fill=\"none\" stroke=\"#656d76\" stroke-dasharray=\"{dashes}\" marker-end=\"url(#tip)\"/>",
            x1 + 44,
            x2 - 44
        );
        let _ = writeln!(
            text,
            "<text x=\"{}\" y=\"{}\" text-anchor=\"middle\" font-size=\"10\" fill=\"#656d76\">{}</text>",
            (x1 + x2) / 2,
            (y1 + y2) / 2 - 4,
            relation.name()
        );
    }
    for (node, (x, y)) in picture.nodes.iter().zip(places) {
        let (_, fill, stroke) = node.state.look();
        let _ = writeln!(
            text,
            "<g transform=\"translate({x} {y})\"><rect width=\"{}\" height=\"{}\" rx=\"6\" fill=\"{fill}\" stroke=\"{stroke}\"/><text x=\"10\" y=\"18\" font-weight=\"bold\">{}</text>\
             <text x=\"10\" y=\"34\">{}</text><text x=\"10\" y=\"50\" font-size=\"10\" fill=\"{stroke}\">{} · {}</text></g>",
            BOX.0,
            BOX.1,
            xml(&node.status.id, 26),
            xml(title(node), 31),
            node.label,
            node.kind.name(),
        );
    }
    text + "</svg>\n"
}

macro_rules! scripts {
    ($($name:literal),+) => { concat!($(include_str!(concat!("page/", $name, ".js"))),+) };
}

/// With no view, the page asks a server for it.
pub fn html(view: Option<&View>) -> String {
    let data = crate::report::json::text(&view).replace('<', "\\u003c");
    let script = scripts!(
        "model", "address", "elements", "text", "search", "list", "graph", "canvas", "neighbourhood",
        "record", "overview", "demo", "server", "controls", "main"
    );
    let page = include_str!("page/index.html").replace("/*STYLE*/", include_str!("page/style.css"));
    // The data goes in last, so that nothing in it is taken for a slot.
    page.replace("/*SCRIPT*/", script).replacen("\"VIEW\"", &data, 1)
}
