//! How a screen stands up: axe-core's findings in both themes, and a picture of each to look at.

use std::fs;

use base64::prelude::*;
use serde_json::json;

use super::{Page, evidence::target_folder};

const AXE: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/node/node_modules/axe-core/axe.min.js");
const FINDINGS: &str = "return axe.run({ resultTypes: ['violations'] }).then(({ violations }) => violations
    .filter(({ impact }) => ['serious', 'critical'].includes(impact))
    .flatMap(({ id, nodes }) => nodes.map(node => `${id}: ${node.target}: ${node.failureSummary}`)))";

impl Page {
    /// Fails on a serious or critical finding, or a page wider than its window. Pictures go to `target/screens`.
    pub async fn audit(&self, name: &str) {
        if self.eval("return !window.axe", ()).await == true {
            let axe = fs::read_to_string(AXE);
            self.eval(&axe.expect("axe-core is installed: `./dev test` does that"), ()).await;
        }
        let folder = target_folder().join("screens");
        fs::create_dir_all(&folder).unwrap();
        for theme in ["dark", "light"] {
            self.prefer_theme(theme).await;
            let picture = self.browser().commands.get("screenshot").await;
            let picture = BASE64_STANDARD.decode(picture.as_str().unwrap()).unwrap();
            fs::write(folder.join(format!("{name}-{theme}.png")), picture).unwrap();
            assert_eq!(self.eval(FINDINGS, ()).await, json!([]), "{name}, {theme}");
        }
        self.holds("document.documentElement.scrollWidth <= document.documentElement.clientWidth").await;
    }

    /// The system's theme. Animations stop, so that colours are measured at rest.
    pub async fn prefer_theme(&self, theme: &str) {
        let features = json!([
            { "name": "prefers-color-scheme", "value": theme },
            { "name": "prefers-reduced-motion", "value": "reduce" },
        ]);
        self.devtools("Emulation.setEmulatedMedia", json!({ "features": features })).await;
    }

    /// The browser's language, from the next load on.
    pub async fn prefer_language(&self, tag: &str) {
        self.devtools(
            "Emulation.setUserAgentOverride",
            json!({ "userAgent": "Chrome", "acceptLanguage": tag }),
        )
        .await;
    }

    pub async fn as_phone(&self) {
        let screen = json!({ "width": 390, "height": 844, "deviceScaleFactor": 1, "mobile": false });
        self.devtools("Emulation.setDeviceMetricsOverride", screen).await;
        self.devtools("Emulation.setTouchEmulationEnabled", json!({ "enabled": true })).await;
    }
}
