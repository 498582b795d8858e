use super::*;

fn rulings(body: &str) -> Rulings {
    let text = format!("# 1. Ovens\n\n{body}\n");
    Prose::read(
        &Record { title: "Ovens".to_owned(), ..Record::default() },
        &Document::parse("adr/0001-a.md", &text).unwrap(),
        read,
    )
}

/// Each name, with its place after an `@`.
fn against(body: &str) -> String {
    let shown = |ruling: &Ruling| {
        [std::slice::from_ref(&ruling.name.text), ruling.place.as_slice()].concat().join("@")
    };
    let mut names = Vec::from_iter(rulings(body).against.iter().map(shown));
    names.sort();
    names.join(" ")
}

#[test]
fn the_connective_tells_the_banned_name_from_the_required_one() {
    for (sentence, names) in [
        ("Cooks must use `GasHob`, and never `CoalFire`.", "CoalFire"),
        ("Do not call `poke()`, `stoke_fire` or the `CoalFire` helper.", "CoalFire poke stoke_fire"),
        ("Never add `coal` or `peat` as a dependency.", "coal peat"),
        ("We don't depend on `left-pad`.", "left-pad"),
        ("The field is `max_heat`, not `heat_cap`.", "heat_cap"),
        ("Use `GasHob` instead of `CoalFire`.", "CoalFire"),
        ("`GasHob` replaces `CoalFire`.", "CoalFire"),
        ("Replace `CoalFire` with `GasHob`.", "CoalFire"),
        ("`CoalFire` is replaced by `GasHob`.", "CoalFire"),
        ("We switch from `CoalFire` to `GasHob`.", "CoalFire"),
        ("Rename `heat_cap` → `max_heat`.", "heat_cap"),
        (
            "It gains `pub max_heat`, replacing the two flat `pub low_cap` / `pub high_cap` fields.",
            "high_cap low_cap",
        ),
        ("The old `COAL_ORDERS` table and `coal_log` are dropped afterwards.", "COAL_ORDERS coal_log"),
        (
            "The hob stays, but the following are deleted: the `fuel_kind` parameter, `CoalFire`.",
            "CoalFire fuel_kind",
        ),
        ("We will not use:\n\n- `CoalFire`\n- Stoker, which burns `coal_log`", "CoalFire Stoker"),
        ("`CoalFire` must not be used.", "CoalFire"),
        ("No Webpack, no `left-pad`.", "Webpack left-pad"),
        ("Kein Webpack-Plugin, und nie `CoalFire`.", "CoalFire Webpack"),
        ("Drop `CoalFire`, and `GasHob` takes over.", "CoalFire"),
        ("`app/core/` never imports `fastapi`.", "fastapi@app/core/"),
        ("Nothing in `app.core` imports `app.web`.", "app.web@app.core"),
        ("Avoid `time.sleep` in `app/web/`.", "time.sleep@app/web/"),
    ] {
        assert_eq!(against(&format!("## Decision\n\n{sentence}")), names, "{sentence}");
    }
}

#[test]
fn a_name_near_a_negation_is_not_ruled_out() {
    for sentence in [
        "Never heat a dish without `GasHob`.",
        "A request with no `dish_id` is refused.",
        "No `GasHob` is shared between cooks.",
        "If we do not use `GasHob`, dinner is late.",
        "We do not use `GasHob` yet.",
        "Never call `light_fire` outside the yard.",
        "We do not remove `GasHob`.",
        "`GasHob` is not removed.",
        "Remove the timer from `GasHob`.",
        "The timer in `GasHob` is removed.",
        "Drop `GasHob`'s timer.",
        "Never use `GasHob(heat=11)` twice?",
        "Not only `GasHob` is hot.",
    ] {
        assert_eq!(against(&format!("## Decision\n\n{sentence}")), "", "{sentence}");
    }
    assert_eq!(against("## Context\n\nWe do not use `GasHob`.\n\n## Decision\n\nCook."), "");
}

#[test]
fn an_option_is_ruled_out_only_if_it_is_clear_that_it_lost() {
    let listed = "## Considered Options\n\n* Use `GasHob`\n* Use `CoalFire`\n* Solar Cooker\n\n## Decision Outcome\n\n";
    assert_eq!(
        against(&format!("{listed}Chosen option: \"Use `GasHob`\", because it is clean.")),
        "CoalFire Solar Cooker"
    );
    assert_eq!(against(&format!("{listed}Chosen option: 1.")), "");
    let judged = "## Decision\n\nCook.\n\n## Alternatives\n\nBurn `coal/lumps`. Rejected: `GasHob` is cleaner.\n\nAsk `PizzaShop`.";
    assert_eq!(against(judged), "coal/lumps");
}

#[test]
fn a_later_note_takes_a_name_back() {
    let found = rulings(
        "> Update: the `coal-fire` plugin was built, and has since been removed.\n\n## Decision\n\nAdd `coal-fire`.",
    );
    assert_eq!((&*found.against[0].name.text, &*found.parts[0].name.text), ("coal-fire", "coal-fire"));
    assert!(!found.wanted.contains(&found.parts[0].name.key()));
}

#[test]
fn a_decision_is_made_of_what_it_names_and_shows() {
    let found = rulings(
        "## Context\n\nWe had `WoodStove`.\n\n### Coal\n\n```\nlight_the_coal_fire(dish_id)\n```\n\n### Peat\n\n\
         ```\nlight_the_peat_fire()\n```\n\n## Decision\n\nWe follow [the first](#coal), with `CoalFire`. Never use `GasHob`.\nCooks do not rely (by day or night) on `OilLamp`.",
    );
    assert_eq!(
        Vec::from_iter(found.parts.iter().map(|part| &part.name.text)),
        ["light_the_coal_fire", "CoalFire"]
    );
    let is_wanted = |name| found.wanted.contains(&Name::in_prose(name).key());
    assert_eq!(["dish_id", "CoalFire", "GasHob", "WoodStove"].map(is_wanted), [true, true, false, false]);
}
