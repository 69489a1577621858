//! Builds the page for wasm32 and leaves it in `OUT_DIR`, with `page.rs` to embed it.

use std::{
    env, fs,
    hash::{DefaultHasher, Hash, Hasher},
    io::Write,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use wasm_bindgen_cli_support::Bindgen;

const WASM_TARGET: &str = "wasm32-unknown-unknown";
const SKIP: &str = "GOALPOST_SKIP_PAGE";
const NO_PAGE: &str = "This build of Goalpost has no page. Build it again without GOALPOST_SKIP_PAGE.\n";

fn main() -> Result<()> {
    println!("cargo::rerun-if-env-changed={SKIP}");
    println!("cargo::rerun-if-env-changed=RUSTC_WORKSPACE_WRAPPER");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let mut page = Page { out, release: env::var("PROFILE")? == "release", assets: Vec::new() };
    let under_clippy = env::var("RUSTC_WORKSPACE_WRAPPER").is_ok_and(|wrapper| wrapper.contains("clippy"));
    let index = if under_clippy || env::var(SKIP).is_ok_and(|value| value == "1") {
        page.embed("index.txt", "text/plain; charset=utf-8", NO_PAGE.as_bytes())?
    } else {
        page.build(&Path::new(&env::var("CARGO_MANIFEST_DIR")?).join(".."))?
    };
    let assets = page.assets.join(", ");
    let source = format!("static INDEX: Asset = {index};\nstatic ASSETS: &[Asset] = &[{assets}];\n");
    Ok(fs::write(page.out.join("page.rs"), source)?)
}

struct Page {
    out: PathBuf,
    release: bool,
    /// Rust expressions of type `Asset`.
    assets: Vec<String>,
}

impl Page {
    /// Returns the expression of the HTML file, which names the other assets.
    fn build(&mut self, root: &Path) -> Result<String> {
        for watched in ["web", "shared", "Cargo.lock"] {
            println!("cargo::rerun-if-changed={}", root.join(watched).display());
        }
        let mut bindings = Bindgen::new()
            .input_path(self.compile(root)?)
            .web(true)?
            .omit_default_module_path(true)
            .remove_name_section(true)
            .remove_producers_section(true)
            .generate_output()?;
        let wasm = self.add("wasm", "application/wasm", &bindings.wasm_mut().emit_wasm())?;
        // The script starts the page itself, because the content security policy allows no inline one.
        let script = format!("{}\n__wbg_init({{ module_or_path: {wasm:?} }});\n", bindings.js());
        let script = self.add("js", "text/javascript; charset=utf-8", script.as_bytes())?;
        let web = root.join("web");
        let style = self.add("css", "text/css; charset=utf-8", &concatenate(&web.join("style"))?)?;
        let icon = self.add("svg", "image/svg+xml", &fs::read(web.join("icon.svg"))?)?;
        let theme = self.add("js", "text/javascript; charset=utf-8", &fs::read(web.join("theme.js"))?)?;
        let html = [
            ("{wasm}", wasm),
            ("{theme}", theme),
            ("{script}", script),
            ("{style}", style),
            ("{icon}", icon),
        ]
        .iter()
        .fold(fs::read_to_string(web.join("index.html"))?, |html, (mark, path)| html.replace(mark, path));
        self.embed("index.html", "text/html; charset=utf-8", html.as_bytes())
    }

    fn compile(&self, root: &Path) -> Result<PathBuf> {
        require_wasm_target()?;
        let profile = if self.release { "page" } else { "page-dev" };
        // The outer cargo holds its own folder's lock. OUT_DIR is `<target>/<profile>/build/<crate>/out`.
        let target = self.out.ancestors().nth(4).context("OUT_DIR is not in a target folder")?.join("page");
        let status = Command::new(env::var("CARGO")?)
            .current_dir(root)
            .args(["build", "--package", "goalpost-web", "--target", WASM_TARGET, "--profile", profile])
            .arg("--target-dir")
            .arg(&target)
            .env("CARGO_BUILD_BUILD_DIR", &target)
            // Flags for the host's processor or linker mean nothing to wasm.
            .env_remove("CARGO_ENCODED_RUSTFLAGS")
            .env_remove("RUSTFLAGS")
            .env_remove("RUSTC_WORKSPACE_WRAPPER")
            .status()?;
        ensure!(status.success(), "the page did not compile");
        Ok(target.join(WASM_TARGET).join(profile).join("goalpost_web.wasm"))
    }

    /// Names the content by its hash, so that browsers may keep it for ever. Returns its address.
    fn add(&mut self, extension: &str, media_type: &str, content: &[u8]) -> Result<String> {
        let mut hasher = DefaultHasher::new();
        content.hash(&mut hasher);
        let name = format!("page-{:016x}.{extension}", hasher.finish());
        self.assets.push(self.embed(&name, media_type, content)?);
        Ok(format!("/assets/{name}"))
    }

    fn embed(&self, name: &str, media_type: &str, content: &[u8]) -> Result<String> {
        // Stored without the hash, so that each build overwrites the last.
        let stored = self.out.join(format!("asset-{}", self.assets.len()));
        let include = |suffix: &str, bytes: &[u8]| -> Result<String> {
            let path = stored.with_added_extension(suffix);
            fs::write(&path, bytes)?;
            Ok(format!("include_bytes!({path:?})"))
        };
        let plain = include("plain", content)?;
        let mut encoded = String::new();
        if self.release {
            let mut brotli = brotli::CompressorWriter::new(Vec::new(), 4096, 11, 22);
            brotli.write_all(content)?;
            let mut gzip = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::best());
            gzip.write_all(content)?;
            for (encoding, bytes) in [("br", brotli.finish()?), ("gzip", gzip.finish()?)] {
                encoded += &format!("({encoding:?}, {}),", include(encoding, &bytes)?);
            }
        }
        Ok(format!(
            "Asset {{ name: {name:?}, media_type: {media_type:?}, plain: {plain}, encoded: &[{encoded}] }}"
        ))
    }
}

fn require_wasm_target() -> Result<()> {
    let mut rustc = Command::new(env::var("RUSTC")?);
    let folder = rustc.args(["--print", "target-libdir", "--target", WASM_TARGET]).output()?.stdout;
    ensure!(
        Path::new(String::from_utf8(folder)?.trim()).is_dir(),
        "the page needs Rust's wasm target. Install it with: rustup target add {WASM_TARGET}"
    );
    Ok(())
}

/// A folder's style sheets in the order of their names.
fn concatenate(folder: &Path) -> Result<Vec<u8>> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "css"));
    paths.sort();
    Ok(paths.iter().map(fs::read).collect::<Result<Vec<_>, _>>()?.concat())
}
