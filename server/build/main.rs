//! Builds the browser bundle, and lists it with the styles and fonts for `pages::assets` to embed.

mod shrink;

use std::{
    env,
    fmt::Write as _,
    fs,
    hash::{DefaultHasher, Hasher},
    io::Write as _,
    path::{Path, PathBuf},
    process::Command,
};

use anyhow::{Context, Result, ensure};
use flate2::{Compression, write::GzEncoder};
use wasm_bindgen_cli_support::Bindgen;

const WASM_TARGET: &str = "wasm32-unknown-unknown";
const BUNDLE_SOURCES: [&str; 5] = ["app", "crates/client", "crates/model", "Cargo.toml", "Cargo.lock"];
const FONTS: [&str; 2] = ["inter.woff2", "jetbrains-mono.woff2"];

fn main() -> Result<()> {
    let mut build = Build {
        root: Path::new(&env::var("CARGO_MANIFEST_DIR")?).parent().context("no workspace folder")?.to_owned(),
        out: env::var("OUT_DIR")?.into(),
        release: env::var("PROFILE")? == "release",
        assets: String::new(),
    };

    if build.release && loader_reads_packed_relocations() {
        // Unpacked, they are 4 MB that each start reads and each process keeps mapped.
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }

    let public = build.watch("public");
    build.embed(&public.join("favicon.svg"), "image/svg+xml")?;
    let mut styles = joined_styles(&build.watch("style"))?;
    for font in FONTS {
        let url = build.embed(&public.join("fonts").join(font), "font/woff2")?;
        styles = styles.replace(&format!("../public/fonts/{font}"), &url);
    }
    let stylesheet = build.out.join("jobgrid.css");
    fs::write(&stylesheet, styles)?;
    build.embed(&stylesheet, "text/css; charset=utf-8")?;

    if cfg!(feature = "browser") && !cfg!(clippy) {
        install_wasm_target()?;
        let (script, wasm) = build.bind(&build.compile_app()?)?;
        build.embed(&script, "text/javascript; charset=utf-8")?;
        build.embed(&wasm, "application/wasm")?;
    }
    Ok(fs::write(build.out.join("assets.rs"), format!("&[{}]", build.assets))?)
}

struct Build {
    root: PathBuf,
    out: PathBuf,
    release: bool,
    /// One `Asset { … }` expression for each embedded file.
    assets: String,
}

impl Build {
    fn watch(&self, source: &str) -> PathBuf {
        let path = self.root.join(source);
        println!("cargo::rerun-if-changed={}", path.display());
        path
    }

    /// Gives the file's URL, which changes whenever its content does.
    fn embed(&mut self, file: &Path, content_type: &str) -> Result<String> {
        let name = file.file_name().and_then(|name| name.to_str()).context("an asset has no name")?;
        let content = fs::read(file).with_context(|| format!("reading {}", file.display()))?;
        let mut hasher = DefaultHasher::new();
        hasher.write(&content);
        let url = format!("/assets/{:016x}/{name}", hasher.finish());

        let mut encodings = String::new();
        if self.release && !content_type.starts_with("font/") {
            for (encoding, bytes) in compress(&content)? {
                let compressed = self.out.join(format!("{name}.{encoding}"));
                fs::write(&compressed, bytes)?;
                write!(encodings, "({encoding:?}, include_bytes!({compressed:?})),")?;
            }
        }
        let fields = format!("url: {url:?}, content_type: {content_type:?}, content: include_bytes!({file:?})");
        writeln!(self.assets, "Asset {{ {fields}, encodings: &[{encodings}] }},")?;
        Ok(url)
    }

    /// Compiles the app for the browser, and gives the path of the result.
    fn compile_app(&self) -> Result<PathBuf> {
        for source in BUNDLE_SOURCES {
            self.watch(source);
        }
        // The outer build holds the lock on its own folder. OUT_DIR is `PROFILE/build/PACKAGE/out`.
        let target_dir = self.out.ancestors().nth(3).context("OUT_DIR is not in a target folder")?.join("browser");
        let (profile, profile_dir) = if self.release { ("browser", "browser") } else { ("dev", "debug") };

        let mut cargo = Command::new(env::var("CARGO")?);
        cargo.current_dir(&self.root).env_remove("RUSTC_WORKSPACE_WRAPPER");
        // These describe the server's build, and would mislead the build scripts of the bundle's crates.
        for (name, _) in env::vars_os() {
            if ["CARGO_CFG_", "CARGO_FEATURE_"].iter().any(|prefix| name.to_string_lossy().starts_with(prefix)) {
                cargo.env_remove(name);
            }
        }
        // Hydration needs both sides to agree on this flag. The server's other flags may not suit wasm.
        cargo.env(
            "CARGO_ENCODED_RUSTFLAGS",
            match env::var_os("CARGO_CFG_ERASE_COMPONENTS") {
                Some(_) => "--cfg\x1ferase_components",
                None => "",
            },
        );
        cargo.args([
            "rustc",
            "--locked",
            "-p",
            "jobgrid-app",
            "--lib",
            "--crate-type",
            "cdylib",
            "--features",
            "hydrate",
        ]);
        cargo.args(["--target", WASM_TARGET, "--profile", profile, "--target-dir"]).arg(&target_dir);
        if self.release {
            // `shrink` goes by the functions' names.
            cargo.args(["--", "-C", "strip=debuginfo", "-C", "symbol-mangling-version=v0"]);
        } else {
            // Function names are most of an unoptimized bundle, and panics give their file and line without them.
            // The bindings depend on knowing the module's features, so that section stays.
            cargo.args(["--", "-C", "strip=symbols", "-C", "link-arg=--keep-section=target_features"]);
        }
        ensure!(cargo.status().context("starting cargo")?.success(), "the browser bundle did not compile");
        Ok(target_dir.join(WASM_TARGET).join(profile_dir).join("jobgrid_app.wasm"))
    }

    /// Gives the script and the module that browsers load. They are made anew only if `compiled` has changed.
    fn bind(&self, compiled: &Path) -> Result<(PathBuf, PathBuf)> {
        let (script, wasm) = (self.out.join("jobgrid.js"), self.out.join("jobgrid_bg.wasm"));
        let modified = |path: &Path| fs::metadata(path).and_then(|file| file.modified()).ok();
        if modified(&script).min(modified(&wasm)) <= modified(compiled) {
            let mut bindgen = Bindgen::new();
            bindgen.input_path(compiled).out_name("jobgrid").web(true)?;
            bindgen.demangle(false).generate(&self.out)?;
            if self.release {
                shrink::shrink(&wasm)?;
            }
        }
        Ok((script, wasm))
    }
}

/// glibc does since 2.36.
fn loader_reads_packed_relocations() -> bool {
    let version = || -> Option<Vec<u32>> {
        let printed = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?.stdout;
        let number = str::from_utf8(&printed).ok()?.trim().strip_prefix("glibc ")?;
        number.split('.').map(|part| part.parse().ok()).collect()
    };
    env::var("HOST") == env::var("TARGET") && version() >= Some(vec![2, 36])
}

/// Smallest first.
fn compress(content: &[u8]) -> Result<[(&'static str, Vec<u8>); 2]> {
    let (mut brotli, mut gzip) = (Vec::new(), GzEncoder::new(Vec::new(), Compression::best()));
    brotli::BrotliCompress(
        &mut &*content,
        &mut brotli,
        &brotli::enc::BrotliEncoderParams { lgwin: 24, ..Default::default() },
    )?;
    gzip.write_all(content)?;
    Ok([("br", brotli), ("gzip", gzip.finish()?)])
}

/// The files that `main.css` imports, in its order.
fn joined_styles(folder: &Path) -> Result<String> {
    let index = fs::read_to_string(folder.join("main.css"))?;
    let files = index.lines().filter_map(|line| line.strip_prefix("@import \"")?.strip_suffix("\";"));
    files.map(|file| fs::read_to_string(folder.join(file)).with_context(|| format!("reading style/{file}"))).collect()
}

fn install_wasm_target() -> Result<()> {
    let rustc = env::var("RUSTC")?;
    let is_installed = || {
        let printed = Command::new(&rustc).args(["--print", "target-libdir", "--target", WASM_TARGET]).output();
        printed.is_ok_and(|printed| Path::new(String::from_utf8_lossy(&printed.stdout).trim()).is_dir())
    };
    let add = || Command::new("rustup").args(["target", "add", WASM_TARGET]).status().is_ok();
    ensure!(
        is_installed() || (add() && is_installed()),
        "Jobgrid's pages need Rust's {WASM_TARGET} target. Run `rustup target add {WASM_TARGET}`, or without rustup \
         install it from where your Rust came (on conda-forge, it is rust-std-{WASM_TARGET})."
    );
    Ok(())
}
