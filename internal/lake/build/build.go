// Package build creates a lake: it generates Spark SQL, runs it on the user's Spark installation, and publishes the
// result.
package build

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"riffle/importer/format/propgraph"
	"riffle/internal/lake"
	"riffle/internal/lake/objectstore"
)

// Request describes a build.
type Request struct {
	EdgeInputs, NodeInputs []string // files, directories or s3:// URLs
	OutputLocation         string
	Layout                      // zero for the defaults
	ShouldForceConversion  bool // riffle converts all input, even what Spark could read directly
	SparkMaster            string
	SparkConf              []string // Spark's settings, as key=value
	GraphSettings          propgraph.Settings

	Getenv         func(string) string
	Now            func() time.Time
	ReportProgress func(string) // receives progress messages
}

// Result is a published build.
type Result struct {
	Manifest      *lake.Manifest
	SkipSummaries []SkipSummary
}

// buildJob is the state of one running build.
type buildJob struct {
	*Request
	buildName     string
	outputStore   objectstore.Store
	workDirectory objectstore.Directory // a local temporary directory
	spark         *sparkInstallation
	inputs        []*buildInput
	isPrintOnly   bool // the user will run the SQL
	skipSummaries []SkipSummary
}

// Run builds and publishes a lake. If it fails, the published lake is unchanged.
func Run(ctx context.Context, request Request) (result Result, err error) {
	j, err := newJob(ctx, &request)
	if err != nil {
		return result, err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(string(j.workDirectory))) }()
	if j.spark.executablePath == "" {
		return result, ErrNoSpark
	}
	err = j.runSpark(ctx)
	if rowErr, ok := errors.AsType[*unusualRowError](err); ok && j.spark.isLocal() {
		j.ReportProgress("Starting again with --convert, for an " + rowErr.cause)
		j.ShouldForceConversion, err = true, errors.Join(lake.DeleteBuild(ctx, j.outputStore, j.buildName), os.RemoveAll(j.workDirectory.Locate("builds")))
		if err == nil {
			err = j.runSpark(ctx)
		}
	}
	if err != nil {
		return result, errors.Join(err, lake.DeleteBuild(context.WithoutCancel(ctx), j.outputStore, j.buildName))
	}
	// Do not delete the build after this point: the manifest may be written even if the request reports an error.
	j.ReportProgress("Indexing")
	result.Manifest, err = Publish(ctx, j.outputStore, j.buildName, j.Now(), j.ReportProgress)
	if err != nil {
		return result, fmt.Errorf("%w\nSpark's work is kept; to try this step again, run: riffle lake publish %s %s", err, j.formatOutputArgument(), j.buildName)
	}
	result.SkipSummaries = j.skipSummaries
	return result, nil
}

// Publish makes a finished build the current one, and deletes those that are no longer needed.
func Publish(ctx context.Context, out objectstore.Store, build string, now time.Time, reportProgress func(string)) (*lake.Manifest, error) {
	m, err := lake.Publish(ctx, out, build, now)
	if err != nil {
		return nil, err
	}
	if err := lake.PruneBuilds(ctx, out, now); err != nil {
		reportProgress("The lake is published, but older builds could not be deleted: " + err.Error())
	}
	return m, nil
}

// GenerateSQL returns the SQL of a build, for the user to run. It first converts input that Spark cannot read directly.
func GenerateSQL(ctx context.Context, request Request) (string, []SkipSummary, error) {
	j, err := newJob(ctx, &request)
	if err != nil {
		return "", nil, err
	}
	j.isPrintOnly = true
	sql, err := j.prepareScript(ctx, j.outputStore)
	if err != nil || !j.spark.isLocal() {
		return sql, j.skipSummaries, errors.Join(err, os.RemoveAll(string(j.workDirectory)))
	}
	if os.Remove(string(j.workDirectory)) != nil {
		j.ReportProgress(fmt.Sprintf("The SQL reads input that riffle has converted into %s; delete that directory when done.", j.workDirectory))
	}
	return sql, j.skipSummaries, nil
}

func newJob(ctx context.Context, request *Request) (j *buildJob, err error) {
	j = &buildJob{Request: request, buildName: lake.NewBuildName(request.Now()), spark: findSpark(request)}
	j.outputStore, err = objectstore.Open(request.OutputLocation, request.Getenv)
	if err != nil {
		return nil, err
	}
	seen := map[string]bool{}
	for i, location := range slices.Concat(request.EdgeInputs, request.NodeInputs) {
		in, err := openInput(ctx, location, request.Getenv)
		if err != nil {
			return nil, err
		}
		in.isNodeList, j.inputs = i >= len(request.EdgeInputs), append(j.inputs, in)
		if strings.HasPrefix(formatSparkURL(j.outputStore, "")+"/", formatSparkURL(in.store, in.name)+"/") {
			return nil, fmt.Errorf("the lake would be inside its own input, %s", in)
		}
		for _, file := range in.files {
			fileLocation := in.store.Locate(file.Name)
			if !in.isNodeList && seen[fileLocation] {
				return nil, fmt.Errorf("%s is specified twice, which would double its weights", fileLocation)
			}
			seen[fileLocation] = true
		}
	}
	workDirectory, err := os.MkdirTemp("", "riffle-lake")
	j.workDirectory = objectstore.Directory(workDirectory)
	return j, err
}

func (j *buildJob) formatOutputArgument() string {
	if out := j.outputStore.Locate(""); strings.Trim(out, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_./:-") == "" {
		return out
	}
	return "URL"
}

func (j *buildJob) runSpark(ctx context.Context) error {
	if _, err := lake.ReadManifest(ctx, j.outputStore); err != nil && !errors.Is(err, lake.ErrNoLake) {
		return fmt.Errorf("%w\nIt will not be replaced; move it away, or build elsewhere", err)
	}
	// A local Spark rarely has the S3 connector, so it writes to the work directory and riffle uploads the result.
	bucket, isS3 := j.outputStore.(*objectstore.Bucket)
	target := j.outputStore
	if j.spark.isLocal() && (isS3 || !isSparkWritable(j.outputStore)) {
		target = j.workDirectory
	} else if isS3 && bucket.Endpoint != "" {
		j.spark.addDefaultSettings("spark.hadoop.fs.s3a.endpoint="+bucket.Endpoint, "spark.hadoop.fs.s3a.path.style.access=true")
	}
	// Check write access now, rather than fail after hours of work.
	marker := path.Join(lake.BuildDirectory(j.buildName), lake.InputDirectory, "_SUCCESS")
	if err := j.outputStore.Put(ctx, marker, strings.NewReader(""), 0); err != nil {
		return err
	}
	sql, err := j.prepareScript(ctx, target)
	if err == nil {
		j.ReportProgress("Starting Spark")
		err = j.spark.runScript(ctx, string(j.workDirectory), sql, j.ReportProgress)
	}
	if err == nil && target != j.outputStore {
		j.ReportProgress("Copying to " + j.outputStore.Locate(""))
		err = j.uploadFiles(ctx, lake.BuildDirectory(j.buildName), lake.BuildDirectory(j.buildName))
	}
	return err
}

// isSparkWritable reports whether Spark can write to store and list what it wrote.
func isSparkWritable(store objectstore.Store) bool {
	url := formatSparkURL(store, "")
	return isHadoopPathSafe(url) && !strings.ContainsAny(url, globCharacters)
}

// prepareScript converts the inputs that Spark cannot read directly, and returns the SQL that writes the build to
// target.
func (j *buildJob) prepareScript(ctx context.Context, target objectstore.Store) (string, error) {
	if !isSparkWritable(target) {
		return "", fmt.Errorf("%s: Spark cannot write to a path with any of : %s", target.Locate(""), globCharacters)
	}
	s := scriptData{OutputLocation: j.formatOutputArgument(), BuildName: j.buildName, BuildURL: formatSparkURL(target, lake.BuildDirectory(j.buildName)), Keywords: newImporterKeywords(j.GraphSettings)}
	var unconverted []*buildInput
	for _, in := range j.inputs {
		_, isS3 := in.store.(*objectstore.Bucket)
		switch t, isReadable := in.describeSparkTable(); {
		case !isReadable || j.ShouldForceConversion || isS3 && j.spark.isLocal() && !j.isPrintOnly:
			unconverted = append(unconverted, in)
		case in.isNodeList:
			s.Nodes = append(s.Nodes, t)
		default:
			s.Edges = append(s.Edges, t)
		}
	}
	if err := j.convertInputs(ctx, unconverted, &s); err != nil {
		return "", err
	}
	var edgeCount, nodeCount int64
	for _, t := range s.Edges {
		edgeCount += t.RowCount
	}
	for _, t := range s.Nodes {
		nodeCount += t.RowCount
	}
	if edgeCount == 0 {
		return "", errors.New("the input has no edges")
	}
	s.Layout = j.WithDefaults(max(edgeCount, nodeCount))
	return s.renderSQL()
}

func (j *buildJob) convertInputs(ctx context.Context, inputs []*buildInput, s *scriptData) error {
	const directory = lake.InputDirectory
	c := inputConverter{outputDirectory: j.workDirectory.Locate(directory), settings: j.GraphSettings}
	err := os.RemoveAll(c.outputDirectory)
	for i := 0; i < len(inputs) && err == nil; i++ {
		j.ReportProgress("Reading " + inputs[i].String())
		err = c.readInput(ctx, inputs[i])
	}
	edgeCount, nodeCount, skipped, closeErr := c.closeSinks()
	j.skipSummaries, err = skipped, errors.Join(err, closeErr)
	if err != nil {
		return err
	}
	url := formatSparkURL(j.workDirectory, directory)
	if !j.spark.isLocal() { // the lake is the only location that a cluster is known to reach
		sharedDirectory := path.Join(lake.BuildDirectory(j.buildName), directory)
		url, err = formatSparkURL(j.outputStore, sharedDirectory), j.uploadFiles(ctx, directory, sharedDirectory)
	}
	if edgeCount > 0 {
		s.Edges = append(s.Edges, sparkTable{Path: url + "/edges", DisplayName: "the converted edges", RowCount: edgeCount, IsConverted: true})
	}
	if nodeCount > 0 {
		s.Nodes = append(s.Nodes, sparkTable{Path: url + "/nodes", DisplayName: "the converted nodes", RowCount: nodeCount, IsConverted: true})
	}
	return err
}

// uploadFiles copies the data files under from, in the work directory, to the lake directory to.
func (j *buildJob) uploadFiles(ctx context.Context, from, to string) error {
	files, err := j.workDirectory.List(ctx, from)
	if err != nil {
		return err
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(4)
	for _, file := range files {
		if !isHidden(file.Name) {
			group.Go(func() error {
				return objectstore.PutFile(ctx, j.outputStore, path.Join(to, strings.TrimPrefix(file.Name, from)), j.workDirectory.Locate(file.Name))
			})
		}
	}
	return group.Wait()
}
