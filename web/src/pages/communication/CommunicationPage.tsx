// Communication: of one rank, of each collective across ranks, and of each link.
import { Segmented } from "../../components/Controls";
import { Page } from "../../components/Layout";
import { words } from "../../components/words";
import { pageHref } from "../../kit/links";
import { navigate, useRoute } from "../../kit/router";
import type { PageProps } from "../../kit/types";
import { StepPicker, useCaptureScope, useChoice } from "../shared/Scope";
import { useStepNumbers } from "../shared/stepNumbers";
import { Collectives } from "./Collectives";
import { Links } from "./Links";
import { OneRank } from "./OneRank";
import { t } from "./text";

const VIEWS = ["operators", "collectives", "links"] as const;

export function CommunicationPage(props: PageProps) {
  const show = useChoice("show", VIEWS);
  const capture = useRoute().params.get("capture");
  const { scope, picker } = useCaptureScope(props);
  const steps = useStepNumbers(show === "operators" ? scope.path : null);
  const controls = (
    <>
      {show === "operators" && picker}
      {show === "operators" && <StepPicker steps={steps} />}
      <Segmented
        label={words.view}
        value={show}
        choices={VIEWS.map((view) => [view, t.views[view]])}
        onChange={(to) => navigate(pageHref(scope.run, "communication", { show: to, capture }))}
      />
    </>
  );
  return (
    <Page title={t.title} lead={t.leads[show]} controls={controls}>
      {show === "operators" && <OneRank {...scope} />}
      {show === "collectives" && <Collectives {...props} />}
      {show === "links" && <Links {...props} />}
    </Page>
  );
}
