// A phone has no room for every tab, so their row scrolls. It opens with the current one in the middle.

const current = document.querySelector(".tabs > [aria-current]");
const centre = ([{ target: row }]) => row.scrollTo(current.offsetLeft - (row.clientWidth - current.offsetWidth) / 2, 0);
if (current) new ResizeObserver(centre).observe(current.parentElement);
