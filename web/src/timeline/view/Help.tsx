// The list of the timeline's keys and gestures.
import { Dialog } from "../../components/Dialog";
import { defineText } from "../../kit/i18n";

/** Keys are in braces. */
type Section = [title: string, rows: [gesture: string, effect: string][]];

const t = defineText<{ title: string; sections: Section[] }>(
  {
    title: "Keyboard and mouse",
    sections: [
      [
        "Move",
        [
          ["{W} {S}", "Zoom at the pointer"],
          ["{A} {D}", "Pan left and right"],
          ["{Ctrl} + wheel, pinch", "Zoom"],
          ["{Shift} + drag or wheel", "Pan"],
          ["{↑} {↓}, wheel", "Scroll the tracks"],
          ["{F}, double click", "Fit the selection"],
          ["{0}", "Show the whole run"],
          ["Drag in the minimap", "Choose the range"],
          ["Click a step", "Zoom to it"],
        ],
      ],
      [
        "Select",
        [
          ["Click", "A slice, or an idle gap"],
          ["Drag", "An area; on the ruler, all tracks"],
          ["{[} {]}", "Previous, next in the chain"],
          ["{C}", "Fit the whole chain"],
          ["{,} {.}", "Previous, next in the row"],
          ["{P}", "Next on the critical path; with Shift, previous"],
          ["{M}", "Mark; with Shift, add a mark"],
          ["{/}", "Search slices"],
          ["{Enter} {N}", "Next match; with Shift, previous"],
          ["{Esc}", "Deselect, then end the search"],
        ],
      ],
    ],
  },
  {
    title: "键盘与鼠标",
    sections: [
      [
        "移动",
        [
          ["{W} {S}", "以指针为中心放大、缩小"],
          ["{A} {D}", "向左、向右平移"],
          ["{Ctrl} + 滚轮、双指捏合", "缩放"],
          ["{Shift} + 拖动或滚轮", "平移"],
          ["{↑} {↓}、滚轮", "滚动泳道"],
          ["{F}、双击", "缩放至所选内容"],
          ["{0}", "显示全部"],
          ["在缩略图中拖动", "选择时间范围"],
          ["点击迭代", "缩放至该迭代"],
        ],
      ],
      [
        "选择",
        [
          ["点击", "事件或空闲间隙"],
          ["拖动", "框选区域；在标尺上则选择全部泳道"],
          ["{[} {]}", "下发链路的上一跳、下一跳"],
          ["{C}", "缩放至整条下发链路"],
          ["{,} {.}", "同一行的上一个、下一个"],
          ["{P}", "关键路径上的下一个；按住 Shift 为上一个"],
          ["{M}", "标记；按住 Shift 追加标记"],
          ["{/}", "搜索事件"],
          ["{Enter} {N}", "下一个匹配；按住 Shift 为上一个"],
          ["{Esc}", "取消选择，再按则结束搜索"],
        ],
      ],
    ],
  },
);

const withKeys = (gesture: string) =>
  gesture
    .split(/\{(.+?)\}/)
    .map((part, index) => (index % 2 ? <kbd key={part}>{part}</kbd> : part));

export function Help({ onClose }: { onClose: () => void }) {
  return (
    <Dialog title={t.title} onClose={onClose} wide>
      <div class="tl-help">
        {t.sections.map(([title, rows]) => (
          <section key={title}>
            <h3>{title}</h3>
            <dl>
              {rows.map(([gesture, effect]) => (
                <div key={gesture}>
                  <dt>{withKeys(gesture)}</dt>
                  <dd>{effect}</dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
