//! Tables, with sorting and paging that the server does.

use tacit_protocol::Paged;

use super::address::OFFSET;
use super::*;
use crate::api;

const PAGE_ROWS: u64 = 25;

pub struct Column {
    title: &'static str,
    class: &'static str,
    sort: Option<(Pager, &'static str)>,
}

impl Column {
    pub fn text(title: &'static str) -> Self {
        Self { title, class: "", sort: None }
    }

    /// For figures and buttons, which are set to the right.
    pub fn end(title: &'static str) -> Self {
        Self { class: "end", ..Self::text(title) }
    }

    /// Columns of text, and then of figures.
    pub fn many(texts: &[&'static str], ends: &[&'static str]) -> Vec<Self> {
        let texts = texts.iter().copied().map(Self::text);
        texts.chain(ends.iter().copied().map(Self::end)).collect()
    }

    pub fn sorted(self, pager: Pager, key: &'static str) -> Self {
        Self { sort: Some((pager, key)), ..self }
    }

    fn head(&self) -> AnyView {
        let Some((pager, key)) = self.sort else {
            return view! { <th scope="col" class=self.class>{self.title}</th> }.into_any();
        };
        let direction = move || {
            let (_, descending) = pager.order().filter(|(sorted, _)| sorted == key)?;
            Some(if descending { "descending" } else { "ascending" })
        };
        let sort = move |_| {
            let reverse = pager.sort.peek().as_deref() == Some(key);
            pager.sort.set(Some(if reverse { format!("-{key}") } else { key.to_owned() }));
        };
        view! {
            <th scope="col" class=self.class aria-sort=direction>
                <button type="button" on:click=sort>{self.title}</button>
            </th>
        }
        .into_any()
    }
}

pub fn table(columns: &[Column], rows: impl IntoIterator<Item = Vec<AnyView>>) -> AnyView {
    table_of(columns, rows.into_iter().collect())
}

fn table_of(columns: &[Column], rows: Vec<Vec<AnyView>>) -> AnyView {
    let line = |cells: Vec<AnyView>| {
        let cell = |(column, cell): (&Column, _)| view! { <td class=column.class>{cell}</td> };
        view! { <tr>{columns.iter().zip(cells).map(cell).collect_view()}</tr> }
    };
    view! {
        <div class="table">
            <table>
                <thead><tr>{list(columns.iter().map(Column::head))}</tr></thead>
                <tbody>{rows.into_iter().map(line).collect_view()}</tbody>
            </table>
        </div>
    }
    .into_any()
}

/// The cells of one row.
macro_rules! cells {
    ($($cell:expr),* $(,)?) => { vec![$($cell.into_any()),*] };
}
pub(crate) use cells;

/// Which page of a list is showing, and in what order.
#[derive(Clone, Copy)]
pub struct Pager {
    offset: Bind<u64>,
    /// The key, after a minus if it descends.
    sort: Bind<Option<String>>,
}

impl Pager {
    /// For a list that cannot be sorted.
    pub fn new() -> Self {
        Self { offset: Bind::new(0), sort: Bind::new(None) }
    }

    /// Keeps both in the address.
    pub fn in_address(address: Address) -> Self {
        let offset = address.parameter(OFFSET, &[]).parsed().map(
            |offset: Option<u64>| offset.unwrap_or(0),
            |offset, new| *offset = (new > 0).then_some(new),
        );
        Self { offset, sort: address.parameter("sort", &[OFFSET]) }
    }

    /// The key, and whether it descends.
    fn order(self) -> Option<(String, bool)> {
        let sort = self.sort.get()?;
        Some((sort.trim_start_matches('-').to_owned(), sort.starts_with('-')))
    }

    pub fn query(self, path: String) -> String {
        let order = self.order();
        let parameters = [
            ("offset", Some(self.offset.get().to_string())),
            ("limit", Some(PAGE_ROWS.to_string())),
            ("sort", order.clone().map(|(key, _)| key)),
            ("descending", order.map(|(_, descending)| descending.to_string())),
        ];
        api::query(path, &parameters)
    }

    pub fn view<T>(self, page: &Paged<T>) -> AnyView {
        let (offset, total, next) = (self.offset.peek(), page.total, page.next_offset);
        if offset == 0 && next.is_none() {
            return nothing();
        }
        let step = |label, to: Option<u64>| {
            button(label)
                .disabled(move || to.is_none())
                .on(move || self.offset.set(to.unwrap_or(0)))
        };
        let shown = match offset < total {
            true => format!("{} to {} of {total}", offset + 1, next.unwrap_or(total)),
            false => format!("The list ends at {total}."),
        };
        let previous = (offset > 0).then(|| offset.min(total).saturating_sub(PAGE_ROWS));
        let buttons = views![step("Previous", previous), step("Next", next)];
        block("toolbar", views![muted(shown), row(buttons)])
    }
}
