package size

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"

	"hive-advise/internal/config"
	"hive-advise/internal/lint"
	"hive-advise/internal/params"
)

func builtInTuning(t *testing.T) []byte {
	t.Helper()
	text, err := os.ReadFile("../../tuning.yml")
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func mustSize(t *testing.T, node Node) Sizing {
	t.Helper()
	z, err := Of(node)
	if err != nil {
		t.Fatal(err)
	}
	return z
}

func TestSizeMatchesTheHortonworksExample(t *testing.T) {
	z := mustSize(t, Node{Cores: 24, MemoryGB: 64, Disks: 12})
	if got, want := []int{z.ReservedGB, z.UsableMB, z.Containers, z.ContainerMB, z.UsedMB}, []int{8, 57344, 22, 2560, 55 * 1024}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	for key, want := range map[string]string{
		yarnMinimum: "2560", params.YARNMaximum: "56320", yarnNode: "56320",
		params.MapMemory: "2560", params.MapOpts: "-Xmx2048m", params.ReduceMemory: "2560", params.ReduceOpts: "-Xmx2048m",
		params.MRAM: "2560", params.MRAMOpts: "-Xmx2048m", params.MRSort: "1024",
	} {
		if z.Settings[key] != want {
			t.Errorf("%s is %q, want %s", key, z.Settings[key], want)
		}
	}
}

func TestSizeReservesMemory(t *testing.T) {
	for node, want := range map[Node]int{{8, 64, 4, true}: 16, {8, 4, 1, false}: 1, {8, 192, 4, false}: 24, {8, 1024, 4, true}: 128} {
		if got := mustSize(t, node).ReservedGB; got != want {
			t.Errorf("%+v reserves %d GB, want %d", node, got, want)
		}
	}
	for _, node := range []Node{{}, {8, -1, 4, false}, {8, 2, 4, true}, {8, 65536, 4, false}} {
		if _, err := Of(node); err == nil {
			t.Errorf("%+v was accepted", node)
		}
	}
}

func TestSizedSettingsPassLintAndFittedTuningLoads(t *testing.T) {
	for _, memory := range []int{3, 8, 16, 64, 100, 512} {
		for _, node := range []Node{{1, memory, 1, true}, {24, memory, 12, false}} {
			z := mustSize(t, node)
			set, _ := z.Format("set")
			xml, _ := z.Format("xml")
			dir := t.TempDir()
			err := errors.Join(os.WriteFile(dir+"/a.sql", []byte(set), 0o600), os.WriteFile(dir+"/hive-site.xml", []byte(xml), 0o600))
			if report, lintErr := lint.Files([]string{dir}, lint.Options{}); err != nil || lintErr != nil || report.Files != 2 || len(report.Findings) > 0 {
				t.Errorf("%+v: %v, %v, %v", node, report, err, lintErr)
			}

			fitted, err := z.Fit(builtInTuning(t))
			tuning, parseErr := params.ParseTuning(fitted)
			if err != nil || parseErr != nil {
				t.Fatalf("%+v: %v, %v", node, err, parseErr)
			}
			for _, size := range tuning.Find(params.Container).Choices {
				if int(size)%z.ContainerMB != 0 || int(size) >= z.UsedMB {
					t.Errorf("%+v: YARN would not grant %v MB", node, size)
				}
			}
		}
	}
}

func TestSizedSettingsAreThoseThatPinAccepts(t *testing.T) {
	for _, memory := range []int{3, 16, 64, 512} {
		settings := mustSize(t, Node{Cores: 2, MemoryGB: memory, Disks: 2}).Settings
		for _, engine := range []string{params.Tez, params.MapReduce} {
			if err := (&params.Scope{Engine: engine, Given: settings}).Check(settings); err != nil {
				t.Errorf("%d GB: %v", memory, err)
			}
		}
	}
}

func TestFitKeepsWhatTheClusterDoesNotDecide(t *testing.T) {
	const own = "# mine\nhive.tez.container.size: # tasks\n  choices: [1, 2]\n  default_value: 1\n  unit: G\n  type: int\n"
	const other = "hive.cbo.enable:\n  choices: [true, false]\n  default_value: true\n  type: boolean\n  allow: true\n"
	fitted, err := mustSize(t, Node{Cores: 2, MemoryGB: 16, Disks: 2}).Fit([]byte(own + other))
	want := "# mine\nhive.tez.container.size: # tasks\n  choices: [3584, 7168, 10752]\n  default_value: 3584\n  type: int\n" + other
	if err != nil || string(fitted) != want {
		t.Errorf("got %v:\n%s", err, fitted)
	}
}

func TestSaveTuningKeepsEveryEarlierFile(t *testing.T) {
	t.Setenv("HIVE_ADVISE_HOME", t.TempDir()+"/new")
	cfg := config.Defaults(nil)
	var kept []string
	for _, text := range []string{"first", "second", "third"} {
		path, backup, err := SaveTuning(cfg, []byte(text))
		if saved, _ := os.ReadFile(path); err != nil || string(saved) != text {
			t.Fatalf("saved %q: %v", saved, err)
		}
		old, _ := os.ReadFile(backup)
		kept = append(kept, string(old))
	}
	if got := strings.Join(kept, ","); got != ",first,second" {
		t.Errorf("kept %s", got)
	}
}
