// Pans and zooms the whole graph.

const camera = { x: 0, y: 0, scale: 1 };

/** @type {(x: number, y: number, scale: number) => void} */
function moveCamera(x, y, scale) {
  Object.assign(camera, { x, y, scale });
  byId("world").setAttribute("transform", `translate(${x} ${y}) scale(${scale})`);
}

/** @type {(dx: number, dy: number) => void} */
const pan = (dx, dy) => moveCamera(camera.x + dx, camera.y + dy, camera.scale);

/** @type {(factor: number, x?: number, y?: number) => void} */
function zoom(factor, x = byId("canvas").clientWidth / 2, y = byId("canvas").clientHeight / 2) {
  const ratio = Math.min(3, Math.max(0.02, camera.scale * factor)) / camera.scale;
  moveCamera(x - (x - camera.x) * ratio, y - (y - camera.y) * ratio, camera.scale * ratio);
}

/** Shows the boxes; or, if that takes a scale below `least`, the first. @type {(indexes: number[], least: number) => void} */
function frame(indexes, least) {
  const places = indexes.flatMap((index) => {
    const { at } = model.boxes[index];
    return at ? [at] : [];
  });
  if (!places.length) return;
  const { clientWidth, clientHeight } = byId("canvas");
  const extent = (/** @type {0 | 1} */ axis, /** @type {number} */ size) =>
    places.reduce(([low, high], at) => [Math.min(low, at[axis]), Math.max(high, at[axis] + size)], [Infinity, -Infinity]);
  const [[left, right], [top, bottom]] = [extent(0, BOX_WIDTH), extent(1, BOX_HEIGHT)];
  const fits = Math.min(1.1, (clientWidth - 48) / (right - left), (clientHeight - 96) / (bottom - top));
  const scale = Math.max(fits, least);
  /** @type {(room: number, low: number, high: number, first: number) => number} */
  const offset = (room, low, high, first) =>
    (high - low) * scale < room ? (room - (low + high) * scale) / 2 : Math.max(48 - first * scale, room - 48 - high * scale);
  moveCamera(offset(clientWidth, left, right, places[0][0]), offset(clientHeight, top, bottom, places[0][1]), scale);
}

function listenToPointers() {
  const canvas = byId("canvas");
  /** @type {Map<number, PointerEvent>} */
  const down = new Map();
  let dragged = 0;
  canvas.onpointerdown = (event) => {
    dragged = 0;
    down.set(event.pointerId, event);
  };
  canvas.ondragstart = (event) => event.preventDefault();
  // A drag that began on a box does not open it.
  canvas.onclick = (event) => void (dragged > 6 && event.detail > 0 && event.preventDefault());
  canvas.addEventListener("focusin", ({ target }) => {
    const [box, room] = [/** @type {Element} */ (target).getBoundingClientRect(), canvas.getBoundingClientRect()];
    const isInView = box.right > room.left && box.left < room.right && box.bottom > room.top && box.top < room.bottom;
    if (!isInView) pan(room.x + room.width / 2 - box.x, room.y + room.height / 2 - box.y);
  });
  window.onpointerup = window.onpointercancel = (event) => down.delete(event.pointerId);
  window.onpointermove = (event) => {
    const last = down.get(event.pointerId);
    if (!last) return;
    dragged += Math.hypot(event.x - last.x, event.y - last.y);
    const other = [...down.values()].find((pointer) => pointer !== last);
    if (other) zoom(Math.hypot(event.x - other.x, event.y - other.y) / (Math.hypot(last.x - other.x, last.y - other.y) || 1));
    else pan(event.x - last.x, event.y - last.y);
    down.set(event.pointerId, event);
  };
  canvas.addEventListener("wheel", (event) => {
    event.preventDefault();
    const { x, y } = canvas.getBoundingClientRect();
    zoom(Math.exp(-event.deltaY / 500), event.x - x, event.y - y);
  }, { passive: false });
}
