//! Tables, with sorting and paging that the server does.

use tacit_protocol::Paged;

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
            let (_, descending) = pager.order.get().filter(|(sorted, _)| *sorted == key)?;
            Some(if descending { "descending" } else { "ascending" })
        };
        let sort = move |_| {
            pager.order.update(|order| *order = Some((key, *order == Some((key, false)))));
            pager.rewind();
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
    offset: RwSignal<u64>,
    /// The key, and whether it descends.
    order: RwSignal<Option<(&'static str, bool)>>,
}

impl Pager {
    pub fn new() -> Self {
        Self { offset: RwSignal::new(0), order: RwSignal::new(None) }
    }

    pub fn rewind(self) {
        self.offset.set(0);
    }

    /// `filter`, but going back to the first page when it is set.
    pub fn filter<T: super::bind::Value>(self, filter: Bind<T>) -> Bind<T> {
        let set = move |value| {
            self.rewind();
            filter.set(value);
        };
        Bind::derived(move || filter.get(), set)
    }

    pub fn query(self, path: String) -> String {
        let order = self.order.get();
        let parameters = [
            ("offset", Some(self.offset.get().to_string())),
            ("limit", Some(PAGE_ROWS.to_string())),
            ("sort", order.map(|(key, _)| key.to_owned())),
            ("descending", order.map(|(_, descending)| descending.to_string())),
        ];
        api::query(path, &parameters)
    }

    pub fn view<T>(self, page: &Paged<T>) -> AnyView {
        let (offset, total, next) = (self.offset.get_untracked(), page.total, page.next_offset);
        if offset == 0 && next.is_none() {
            return nothing();
        }
        let step = |label, to: Option<u64>| {
            button(label)
                .disabled(move || to.is_none())
                .on(move || self.offset.set(to.unwrap_or(0)))
        };
        let shown = format!("{} to {} of {total}", offset + 1, next.unwrap_or(total));
        let buttons = views![step("Previous", offset.checked_sub(PAGE_ROWS)), step("Next", next)];
        block("toolbar", views![muted(shown), row(buttons)])
    }
}
