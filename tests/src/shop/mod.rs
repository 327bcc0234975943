//! A tea shop that is drawn by script, with a cookie banner, a menu under a fixed header, a search
//! field and a cart. It has the habits that make real sites hard to host: modules, `fetch`,
//! addresses from the server's root, cookies and `localStorage`.
//!
//! `#accept` closes the banner, `#menu` opens the menu, and `#product-1` to `#product-12` each
//! have a `button`; the last lies several screens down. `#cart-link` leads to `cart.html`.

use std::io::{Cursor, Write};
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use axum::Router;
use axum::routing::get;
use zip::write::{SimpleFileOptions, ZipWriter};

use crate::loopback::{Loopback, typed};

const FILES: [(&str, &str); 8] = [
    ("index.html", include_str!("files/index.html")),
    ("cart.html", include_str!("files/cart.html")),
    ("products.json", include_str!("files/products.json")),
    ("assets/cart.js", include_str!("files/assets/cart.js")),
    ("assets/shop.css", include_str!("files/assets/shop.css")),
    ("assets/shop.js", include_str!("files/assets/shop.js")),
    ("pictures/cup.svg", include_str!("files/pictures/cup.svg")),
    ("pictures/leaf.svg", include_str!("files/pictures/leaf.svg")),
];

/// The shop as a person would upload it: its folder, zipped.
pub fn archive() -> Result<Vec<u8>> {
    zip(FILES.map(|(name, text)| (format!("shop/{name}"), text)))
}

pub fn zip(files: impl IntoIterator<Item = (impl ToString, impl AsRef<[u8]>)>) -> Result<Vec<u8>> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        archive.start_file(name.to_string(), SimpleFileOptions::default())?;
        archive.write_all(bytes.as_ref())?;
    }
    Ok(archive.finish()?.into_inner())
}

/// The shop on a server of its own, to import or to use live.
pub struct Shop {
    pub server: Loopback,
    script: Arc<OnceLock<String>>,
}

impl Shop {
    pub async fn start() -> Result<Self> {
        let script = Arc::new(OnceLock::<String>::new());
        let mut routes = Router::new();
        for (name, text) in FILES {
            let script = Arc::clone(&script);
            let file = get(async move || {
                let tag = script.get().map_or("", String::as_str);
                typed(name, text.replace("<head>", &format!("<head>{tag}")))
            });
            routes = routes.route(&format!("/{}", name.trim_end_matches("index.html")), file);
        }
        Ok(Self { server: Loopback::start(routes).await?, script })
    }

    /// Has its owner add the one line for the Tacit at this origin.
    pub fn add_script(&self, tacit: &str) {
        self.script
            .get_or_init(|| format!("<script src=\"{tacit}/app/site/observer.js\"></script>"));
    }
}
