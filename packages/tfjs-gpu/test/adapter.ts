// Importing this module points Dawn, in this process and its children, at the adapter that tests use.
import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { chromiumPath } from '../../../test/environment';

const ICD_FILE_NAME = 'vk_swiftshader_icd.json';

/** The Vulkan driver manifest of the SwiftShader that ships with Chromium. */
const swiftShaderPath = ['/usr/lib/chromium', ...(chromiumPath ? [dirname(realpathSync(chromiumPath))] : [])]
  .map((directory) => join(directory, ICD_FILE_NAME))
  .find(existsSync);

/** Tests run on SwiftShader, or with `MI_GPU=1` on the machine's own GPU. */
export const hasTestAdapter = swiftShaderPath !== undefined || process.env.MI_GPU === '1';

export const isOnSwiftShader = swiftShaderPath !== undefined && process.env.MI_GPU !== '1';

if (isOnSwiftShader) {
  process.env.VK_ICD_FILENAMES = swiftShaderPath;
  // Mesa's device selection layer prints errors on a machine without a display.
  process.env.NODEVICE_SELECT = '1';
}
