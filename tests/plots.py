"""Reading and clicking the 3D chart in a browser."""

import numpy as np

from driving import until

PLOT = "document.querySelector('.js-plotly-plot:has(canvas)')"
SCENE = f"{PLOT}._fullLayout.scene._scene"
POINTS = f"({PLOT}?.data ?? []).slice(0, 2).flatMap(trace => trace.customdata).length"
# Where the front's most accurate model is on the screen, by the scene's own matrices.
TARGET = f"""() => {{
  const scene = {SCENE}, front = {PLOT}.data[1], box = scene.glplot.canvas.getBoundingClientRect();
  const along = (k, i) => scene.fullSceneLayout[k + "axis"].d2l(front[k][0]) * scene.dataScale[i];
  let p = [...["x", "y", "z"].map(along), 1];
  for (const name of ["model", "view", "projection"]) {{
    const matrix = scene.glplot.cameraParams[name];
    p = p.map((_, row) => p.reduce((sum, value, i) => sum + matrix[4 * i + row] * value, 0));
  }}
  return [box.x + box.width * (1 + p[0] / p[3]) / 2, box.y + box.height * (1 - p[1] / p[3]) / 2];
}}"""


def eye(page):
    page.wait_for_function(f"{PLOT}?._fullLayout?.scene?._scene?.glplot !== undefined")
    page.wait_for_timeout(700)  # the camera glides to a halt
    return np.array(list(page.evaluate(f"{SCENE}.getCamera().eye").values()))


def click_the_best_point(page):
    """Points arrive and move the axes, so aim until one is hovered. Returns its model."""

    def hovered():
        x, y = page.evaluate(TARGET)
        page.mouse.move(x + 2, y)
        page.mouse.move(x, y)
        page.wait_for_timeout(250)
        page.mouse.down()
        model = page.evaluate(f"{PLOT}.pressed?.model")
        page.mouse.up()
        return model

    return until(hovered)
