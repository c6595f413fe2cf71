// A phone has no room for every tab, so their row scrolls. It opens with the current one in the middle.

const current = document.querySelector(".tabs > [aria-current]");
if (current) current.parentElement.scrollLeft = current.offsetLeft - (innerWidth - current.offsetWidth) / 2;
