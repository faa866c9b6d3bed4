// Draws a box, lasso or line under the pointer, and hands its corners to the server at the end.
export default ({ tool, sketch, finished }, { event_name, x, y }) => {
  const shape = tool.labels[tool.active]
  if (shape == "Pixel") return
  let [xs, ys] = event_name == "panstart" ? [[x], [y]] : [sketch.data.x, sketch.data.y]
  if (shape == "Box") {
    xs = [xs[0], x, x, xs[0]]
    ys = [ys[0], ys[0], y, y]
  } else {
    const kept = shape == "Line" ? 1 : xs.length
    xs = [...xs.slice(0, kept), x]
    ys = [...ys.slice(0, kept), y]
  }
  const has_ended = event_name == "panend"
  sketch.data = has_ended ? { x: [], y: [] } : { x: xs, y: ys }
  if (has_ended) finished.data = { x: xs, y: ys }
}
