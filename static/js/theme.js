// A blocking script, so that the page never flashes in the other theme.
if (localStorage.theme) document.documentElement.dataset.theme = localStorage.theme;
