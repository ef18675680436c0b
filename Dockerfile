FROM node:24-slim AS build
WORKDIR /src
COPY . .
# `npm pack` installs and builds first, so the image holds exactly what the package does.
RUN mkdir -p /app && npm pack --loglevel=warn --pack-destination /app
WORKDIR /app
RUN tar -xzf linepulse-*.tgz --strip-components=1 && rm linepulse-*.tgz && cp /src/package-lock.json .
RUN npm ci --omit=dev --workspaces=false --ignore-scripts --no-audit --loglevel=warn
# Node reads no types or source maps, and the compiler is here only as a library's optional peer.
RUN rm -rf node_modules/typescript && find node_modules -type f \( -name '*.map' -o -name '*.ts' -o -name '*.[cm]ts' \) -delete

# The same system as above, where npm chose DuckDB's library for it.
FROM node:24-slim
COPY --from=build /app /app
# A new volume takes the owner of the folder that it is mounted on.
RUN ln -s /app/dist/apps/cli/linepulse.js /usr/local/bin/linepulse && install -d -o node -g node /data
ENV NODE_ENV=production LINEPULSE_DATA_DIR=/data
USER 1000:1000
WORKDIR /config
EXPOSE 8080
ENTRYPOINT ["linepulse"]
CMD ["--help"]
