#!/usr/bin/env bash
# Builds and pushes the image, and writes the Flex Template that points to it.
set -euo pipefail

if [[ $# != 2 || $2 != gs://* ]]; then
  echo "usage: build.sh REGION-docker.pkg.dev/PROJECT/REPOSITORY/beamcount:TAG gs://BUCKET/beamcount.json" >&2
  exit 2
fi
image=$1 template=$2
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)

docker build --platform linux/amd64 --file "$here/Dockerfile" --build-arg "IMAGE=$image" \
  --tag "$image" "$here/../.."
docker push "$image"
gcloud dataflow flex-template build "$template" --image "$image" --sdk-language PYTHON \
  --metadata-file "$here/metadata.json"
