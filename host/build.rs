//! Builds the page for wasm32 and leaves it in `OUT_DIR`, with `page.rs` to embed it.

use std::{
    env, fs,
    io::Write,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use base64::prelude::*;
use sha2::{Digest, Sha256};
use wasm_bindgen_cli_support::Bindgen;

const WASM_TARGET: &str = "wasm32-unknown-unknown";
const SKIP: &str = "GOALPOST_SKIP_PAGE";
const NO_PAGE: &str = "This build of Goalpost has no page. Build it again without GOALPOST_SKIP_PAGE.\n";

fn main() -> Result<()> {
    println!("cargo::rerun-if-env-changed={SKIP}");
    println!("cargo::rerun-if-env-changed=RUSTC_WORKSPACE_WRAPPER");
    let page = Page { out: env::var("OUT_DIR")?.into(), release: env::var("PROFILE")? == "release" };
    let under_clippy = env::var("RUSTC_WORKSPACE_WRAPPER").is_ok_and(|wrapper| wrapper.contains("clippy"));
    let parts = if under_clippy || env::var(SKIP).is_ok_and(|value| value == "1") {
        Parts { html: NO_PAGE.into(), ..Parts::default() }
    } else {
        page.build(&Path::new(&env::var("CARGO_MANIFEST_DIR")?).join(".."))?
    };
    let index = page.embed("index", "text/html; charset=utf-8", parts.html.as_bytes())?;
    let wasm = page.embed("wasm", "application/wasm", &parts.wasm)?;
    let source = format!(
        "static INDEX: Asset = {index};\nstatic WASM: Asset = {wasm};\n\
         const WASM_NAME: &str = {:?};\nconst OWN_SOURCES: &str = {:?};\n",
        parts.wasm_name, parts.own_sources
    );
    Ok(fs::write(page.out.join("page.rs"), source)?)
}

struct Page {
    out: PathBuf,
    release: bool,
}

/// Two files: the scripts and styles are inside the HTML, which saves their round trips.
#[derive(Default)]
struct Parts {
    html: String,
    wasm: Vec<u8>,
    /// It holds the content's hash, so that browsers may keep the file for ever.
    wasm_name: String,
    /// The part of the content security policy that allows exactly those scripts and styles.
    own_sources: String,
}

impl Page {
    fn build(&self, root: &Path) -> Result<Parts> {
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
        let mut glue = bindings.js().to_owned();
        // Each name holds a hash, which does not compress.
        for (index, import) in bindings.wasm_mut().imports.iter_mut().enumerate() {
            let key = format!("{}: ", std::mem::replace(&mut import.name, format!("_{index}")));
            ensure!(glue.contains(&key), "the page's script does not supply `{key}`");
            glue = glue.replace(&key, &format!("{}: ", import.name));
        }
        let wasm = bindings.wasm_mut().emit_wasm();
        let wasm_name = format!("page-{:.16x}.wasm", Sha256::digest(&wasm));
        let address = format!("/assets/{wasm_name}");
        let web = root.join("web");
        // From bytes, as a stream is also hashed and looked up in a cache of code, and so starts later.
        let bytes = format!("fetch({address:?}).then(response => response.arrayBuffer())");
        let script = format!("{glue}\n__wbg_init({{ module_or_path: {bytes} }});\n");
        let (theme, style) = (fs::read_to_string(web.join("theme.js"))?, concatenate(&web.join("style"))?);
        let [script, theme, style] = [script, theme, style].map(|text| compact(&text));
        let [script_hash, theme_hash, style_hash] =
            [&script, &theme, &style].map(|text| BASE64_STANDARD.encode(Sha256::digest(text)));
        let own_sources = format!(
            "script-src 'sha256-{script_hash}' 'sha256-{theme_hash}' 'wasm-unsafe-eval'; style-src 'sha256-{style_hash}'"
        );
        let icon = BASE64_STANDARD.encode(fs::read(web.join("icon.svg"))?);
        let html = [
            ("{wasm}", address),
            ("{icon}", icon),
            ("{theme}", theme),
            ("{style}", style),
            ("{script}", script),
        ]
        .iter()
        .fold(fs::read_to_string(web.join("index.html"))?, |html, (mark, part)| html.replacen(mark, part, 1));
        Ok(Parts { html, wasm, wasm_name, own_sources })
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

    /// Returns a Rust expression of type `Asset`.
    fn embed(&self, name: &str, media_type: &str, content: &[u8]) -> Result<String> {
        let stored = self.out.join(name);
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
        Ok(format!("Asset {{ media_type: {media_type:?}, plain: {plain}, encoded: &[{encoded}] }}"))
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
fn concatenate(folder: &Path) -> Result<String> {
    let mut paths = fs::read_dir(folder)?.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "css"));
    paths.sort();
    Ok(paths.iter().map(fs::read_to_string).collect::<Result<_, _>>()?)
}

/// Without indentation, and without the comments that start a line. Its line breaks are those that a browser hashes.
fn compact(source: &str) -> String {
    let mut in_comment = false;
    let is_code = |line: &&str| {
        let is_comment = in_comment || line.starts_with("/*");
        in_comment = is_comment && !line.ends_with("*/");
        !(is_comment || line.is_empty() || line.starts_with("//"))
    };
    source.lines().map(str::trim).filter(is_code).collect::<Vec<_>>().join("\n")
}
